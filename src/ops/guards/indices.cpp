// Guards of arguments that an operator uses as indices without checking their range.
#include "base/error.h"
#include "ops/guards/registry.h"
#include "ops/kernel.h"
#include "tensor/convert.h"
#include "tensor/dtype.h"

namespace kiln::ops {
namespace {

// ATen finds a bad index only on reaching it: half way through a write, or fatally on a GPU.
void guard_gather_index(const GuardedCall& call) {
  const Tensor& x = call.stack[0].toTensor();
  const Tensor& given = call.stack[2].toTensor();
  if (given.numel() > 0 && !at::isIntegralType(given.scalar_type(), false)) {
    fail("index must be longs, got ", tensor::dtype_of(given.scalar_type()).name, " values");
  }
  const int64_t dim = at::maybe_wrap_dim(call.stack[1].toInt(), x.dim());
  if (std::max<int64_t>(given.dim(), 1) != std::max<int64_t>(x.dim(), 1)) {
    fail("index must have ", counted(x.dim(), "dimension"), ", as x has, got ",
         tensor::shape_text(given.sizes()));
  }
  check_result_fits(extent(given.sizes()), x);
  const Tensor index = tensor::cast(given, at::kLong);
  if (index.numel() > 0) {
    const int64_t length = x.dim() == 0 ? 1 : x.size(dim);
    for (const Tensor& extreme : tuple_to_tensors(at::aminmax(index))) {
      const auto value = extreme.item<int64_t>();
      if (value >= 0 && value < length) continue;
      fail("index must be from 0 to ", length - 1, ", got ",
           value == std::numeric_limits<int64_t>::min() ? "a null" : text(value));
    }
  }
  call.stack[2] = index;
}

void guard_embedding(const GuardedCall& call) {
  const Tensor weight = call.tensor("weight"), indices = call.tensor("indices");
  if (weight.dim() != 2 || indices.is_floating_point()) fail("a matrix and integers are needed");
  check_result_fits(element_count({indices.numel(), weight.size(1)}), weight);
  call.set("indices", indices_in_range(indices, 0, weight.size(0), "indices"));
  call.set("sparse", false);
}

void guard_index_along(const GuardedCall& call) {
  const char* name = call["index"].isNone() ? "indices" : "index";
  const Tensor x = call.tensor("self");
  const int64_t size =
      call["dim"].isNone() || x.dim() == 0 ? x.numel() : x.size(call["dim"].toInt());
  call.set(name, indices_in_range(call.tensor(name), 0, size, name));
}

void guard_index_list(const GuardedCall& call) {
  const Tensor x = call.tensor("self");
  c10::List<std::optional<Tensor>> checked;
  int64_t dim = 0;
  for (const c10::IValue& index : call["indices"].toListRef()) {
    std::optional<Tensor> values = index.toOptional<Tensor>();
    const bool is_mask = values && (values->dtype() == at::kBool || values->dtype() == at::kByte);
    if (values && !is_mask)
      values = indices_in_range(*values, -x.size(dim), x.size(dim), "indices");
    dim += values && is_mask ? values->dim() : 1;
    checked.push_back(std::move(values));
  }
  call.set("indices", checked);
}

void guard_one_hot(const GuardedCall& call) {
  const int64_t classes = call["num_classes"].toInt();
  if (classes < 1) fail("the number of classes must be given");
  check_result_fits(element_count({call.tensor("self").numel(), classes}), call.tensor("self"));
  call.set("self", indices_in_range(call.tensor("self"), 0, classes, "indices"));
}

// ATen adds the offset to indices without a check for overflow. Beyond the matrix, all offsets
// mean the same.
void limit_offset(const GuardedCall& call) {
  const Tensor& x = call.stack[0].toTensor();
  const int64_t limit = x.dim() == 0 ? 0 : std::ranges::max(x.sizes());
  call.stack[1] = std::clamp(call.stack[1].toInt(), -limit, limit);
}

void guard_diagonal_read(const GuardedCall& call) {
  if (call.stack[0].toTensor().dim() != 1) limit_offset(call);
}

void guard_bags(const GuardedCall& call) {
  const Tensor weight = call.tensor("weight");
  const Tensor offsets = call.tensor("offsets");
  if (weight.dim() != 2 || offsets.dim() != 1 || call.tensor("indices").dim() != 1) {
    fail("weight must be a matrix, and indices and offsets must be lists");
  }
  const int64_t count = call.tensor("indices").numel();
  check_within(call, "indices", 0, static_cast<double>(weight.size(0) - 1));
  check_within(call, "offsets", 0, static_cast<double>(count));
  if (offsets.numel() == 0 || !all_true(offsets.diff() >= 0)) fail("offsets must ascend from 0");
  if (call["include_last_offset"].toBool() && offsets[-1].item<int64_t>() != count) {
    fail("the last offset must be the number of indices");
  }
}

void guard_segments(const GuardedCall& call) {
  if (call["unsafe"].toBool()) fail("unsafe must be 0b");
  const Tensor data = call.tensor("data");
  for (const char* name : {"lengths", "offsets"}) {
    check_within(call, name, 0, static_cast<double>(data.size(call["axis"].toInt())));
    const Tensor bounds = call.tensor(name);
    if (!bounds.defined()) continue;
    const int64_t axis = at::maybe_wrap_dim(call["axis"].toInt(), data.dim());
    if (bounds.dim() != axis + 1 || bounds.sizes().slice(0, axis) != data.sizes().slice(0, axis)) {
      fail(name, " must have the sizes of data before the axis, and one dimension more");
    }
  }
}

// Beyond the edge, the gradient takes a coordinate that is not finite for an index.
void guard_grid(const GuardedCall& call) {
  constexpr double furthest = 1e15;
  if (call["padding_mode"].toInt() != 0) check_within(call, "grid", -furthest, furthest);
}

// One length for each of `count` sequences, as longs on the CPU.
Tensor checked_lengths(const GuardedCall& call, const char* name, int64_t count, int64_t most) {
  const Tensor given = call[name].isTensor() ? call.tensor(name) : at::tensor(call.integers(name));
  if (given.numel() != count) {
    fail(call.label(name), " must have ", counted(count, "item"), ", got ", given.numel());
  }
  Tensor lengths = given.to(at::kCPU, at::kLong).flatten();
  check_index_range(lengths, 0, most + 1, call.label(name));
  return lengths;
}

// Rows may be padded with anything.
Tensor labels_used(const GuardedCall& call, const Tensor& targets, const Tensor& lengths) {
  if (targets.dim() == 2) {
    const Tensor used = at::arange(targets.size(1)) < lengths.unsqueeze(1);
    return targets.masked_select(used.to(targets.device()));
  }
  const auto total = lengths.sum().item<int64_t>();
  if (total > targets.size(0)) {
    fail(call.label("target_lengths"), " add up to ", total, ", but there are ",
         counted(targets.size(0), "target"));
  }
  return targets.narrow(0, 0, total);
}

// Connectionist temporal classification indexes the scores by the targets.
void guard_ctc(const GuardedCall& call) {
  const Tensor scores = call.tensor("log_probs");
  const int64_t blank = call["blank"].toInt();
  if (scores.dim() != 2 && scores.dim() != 3) {
    fail(call.label("log_probs"), " must be time x batch x classes, got ",
         tensor::shape_text(scores.sizes()));
  }
  const int64_t count = scores.dim() == 3 ? scores.size(1) : 1;
  const int64_t classes = scores.size(-1);
  if (blank >= classes) fail("blank must be from 0 to ", classes - 1, ", got ", blank);

  const Tensor targets = call.tensor("targets").to(at::kLong);
  if (targets.dim() != 1 && (targets.dim() != 2 || targets.size(0) != count)) {
    fail("targets must be one list, or ", counted(count, "row"), ", got ",
         tensor::shape_text(targets.sizes()));
  }
  checked_lengths(call, "input_lengths", count, scores.size(0));
  const Tensor labels =
      labels_used(call, targets, checked_lengths(call, "target_lengths", count, targets.size(-1)));
  check_index_range(labels, 0, classes, "targets");
  // A blank is safe to index by, so `.kiln.aten` takes one, as PyTorch does.
  if (call.route == from_kiln && !all_true(labels != blank))
    fail("targets must not hold the blank, ", blank);
}

// The gradient of a window that holds only padding is written outside the input.
void guard_max_pool(const GuardedCall& call) {
  const Tensor x = call.tensor("self");
  if (call.route == from_aten && !(x.requires_grad() && at::GradMode::is_enabled())) return;
  const int64_t rank = call.schema.name[call.schema.name.find_first_of("123")] - '0';
  const Longs pads = call.integers("padding"), dilations = call.integers("dilation");
  for (int64_t i = 0; i < rank && rank <= x.dim(); ++i) {
    const double dilation = item_or(dilations, i, 1);
    if (item_or(pads, i, 0) <= 0 || dilation <= static_cast<double>(x.size(i - rank))) continue;
    fail(call.label("dilation"), " (", static_cast<int64_t>(dilation),
         ") leaves windows that hold only padding, in an input of ", tensor::shape_text(x.sizes()));
  }
}

}  // namespace

GuardRows index_guards() {
  return {
      {"gather scatter", guard_gather_index, from_kiln},
      // These may defer the check, so that a traced or captured program reads no values back.
      {"embedding", guard_embedding, from_export},
      {"gather index_add index_copy index_select scatter scatter_add take_along_dim",
       guard_index_along, from_export},
      {"index index_put", guard_index_list, from_export},
      {"one_hot", guard_one_hot, from_export},
      // On the other routes, guard_integers refuses such an offset.
      {"diagonal tril triu", limit_offset, from_kiln},
      {"diag", guard_diagonal_read, from_kiln},
      {"embedding_bag", guard_bags},
      {"segment_reduce", guard_segments},
      {"grid_sampler*", guard_grid},
      {"ctc_loss", guard_ctc},
      {"max_pool*", guard_max_pool},
      {"fractional_max_pool*",
       [](const GuardedCall& call) { check_within(call, "random_samples", 0, 1); }},
  };
}

}  // namespace kiln::ops
