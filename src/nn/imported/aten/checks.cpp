// Checks for arguments that the allowed operators mishandle, beyond those in ops/aten/hazards.cpp.
#include "nn/imported/aten/allowed.h"
#include "nn/layers/common.h"
#include "ops/aten/refusals.h"
#include "ops/guards.h"
#include "tensor/memory.h"

namespace kiln::nn::imported {
namespace {

using ops::aten::is_among;

void check_embedding(const AtenCall& call) {
  const Tensor weight = call.tensor("weight"), indices = call.tensor("indices");
  if (weight.dim() != 2 || indices.is_floating_point()) fail("a matrix and integers are needed");
  check_result_fits(element_count({indices.numel(), weight.size(1)}), weight);
  call.set("indices", indices_in_range(indices, 0, weight.size(0), "indices"));
  call.set("sparse", false);
}

void check_index_along(const AtenCall& call) {
  const char* name = call["index"].isNone() ? "indices" : "index";
  const Tensor x = call.tensor("self");
  const int64_t size =
      call["dim"].isNone() || x.dim() == 0 ? x.numel() : x.size(call["dim"].toInt());
  call.set(name, indices_in_range(call.tensor(name), 0, size, name));
}

void check_index_select(const AtenCall& call) {
  const Tensor x = call.tensor("self");
  const auto each = element_count(x.sizes()) / ops::extent(x.size(call["dim"].toInt()));
  check_result_fits(each * static_cast<double>(call.tensor("index").numel()), x);
}

void check_index_list(const AtenCall& call) {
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

void check_one_hot(const AtenCall& call) {
  const int64_t classes = call["num_classes"].toInt();
  if (classes < 1) fail("the number of classes must be given");
  check_result_fits(element_count({call.tensor("self").numel(), classes}), call.tensor("self"));
  call.set("self", indices_in_range(call.tensor("self"), 0, classes, "indices"));
}

// Item i of a list that may have one item for all dimensions, or none.
double item_or(const Longs& list, size_t i, double usual) {
  return list.empty() ? usual : static_cast<double>(list[std::min(i, list.size() - 1)]);
}

void check_convolution(const AtenCall& call) {
  const Tensor x = call.tensor("input"), weight = call.tensor("weight");
  const int64_t rank = weight.dim() - 2;
  if (rank < 1 || x.dim() <= rank || weight.numel() == 0) fail("the weight does not fit the input");
  const bool is_transposed =
      call["transposed"].isBool() ? call["transposed"].toBool() : !call["output_padding"].isNone();
  const Longs strides = call.integers("stride"), pads = call.integers("padding");
  const Longs dilations = call.integers("dilation");
  double items = element_count(x.sizes().slice(0, x.dim() - rank - 1)) *
                 (is_transposed ? element_count({weight.size(1), call["groups"].toInt()})
                                : element_count(weight.size(0)));
  for (int64_t i = 0; i < rank; ++i) {
    const auto length = static_cast<double>(x.size(i - rank));
    const double span = item_or(dilations, i, 1) * static_cast<double>(weight.size(i + 2) - 1);
    items *= is_transposed ? length * item_or(strides, i, 1) + span
                           : 1 + (length + 2 * item_or(pads, i, span / 2)) / item_or(strides, i, 1);
  }
  check_result_fits(items, x);
}

// The gradient of a window that holds only padding is written outside the input.
void check_max_pool(const AtenCall& call) {
  const Tensor x = call.tensor("self");
  const std::string& name = call.schema.name();
  const int64_t rank = name[name.find_first_of("123")] - '0';
  for (int64_t i = 0; i < rank; ++i) {
    if (item_or(call.integers("padding"), i, 0) > 0 &&
        item_or(call.integers("dilation"), i, 1) > static_cast<double>(x.size(i - rank))) {
      fail("the dilation leaves windows that hold only padding");
    }
  }
}

void check_resampled_size(const AtenCall& call) {
  const Tensor x = call.stack[0].toTensor();
  const Longs sizes = call.integers("output_size");
  if (x.numel() == 0 || std::ssize(sizes) >= x.dim())
    fail("the input is empty, or lacks dimensions");
  double items = element_count(x.sizes().slice(0, x.dim() - sizes.size())) * element_count(sizes);
  if (call["scale_factors"].isList()) {
    for (const double factor : call["scale_factors"].toDoubleVector()) {
      if (std::isnan(factor) || factor <= 0 || factor > max_extent)
        fail("a scale must be above 0 and at most ", max_extent);
      items *= factor;
    }
  }
  if (std::ranges::count(sizes, 0) > 0) fail("output_size must not hold a zero");
  check_result_fits(items, x);
}

void check_new_tensor_size(const AtenCall& call) {
  double items = ops::extent(call.integers("size"));
  if (call["steps"].isInt()) items = static_cast<double>(call["steps"].toInt());
  if (call["n"].isInt()) {
    items = ops::extent({call["n"].toInt(), call[call["m"].isInt() ? "m" : "n"].toInt()});
  }
  check_fits_in_memory(items * sizeof(double), "the result");
}

void check_range_size(const AtenCall& call) {
  const auto number = [&](const char* name, double usual) {
    return call[name].isNone() ? usual : call[name].toScalar().toDouble();
  };
  const double items = (number("end", 0) - number("start", 0)) / number("step", 1);
  if (!std::isfinite(items)) fail("the range has no end");
  check_fits_in_memory(items * sizeof(double), "the range");
}

void check_repeats(const AtenCall& call) {
  const Tensor x = call.tensor("self");
  const Longs repeats = call.integers(call["dims"].isNone() ? "repeats" : "dims");
  const double times =
      call["repeats"].isInt() ? ops::extent(call["repeats"].toInt()) : ops::extent(repeats);
  if (x.defined()) check_result_fits(ops::extent(x.sizes()) * times, x);
}

void check_joined_size(const AtenCall& call) {
  double items = 0;
  for (const Tensor& part : call["tensors"].toTensorVector()) {
    check_result_fits(items += element_count(part.sizes()), part);
  }
}

void check_product_size(const AtenCall& call) {
  const size_t first = is_among(call.schema.name(), "aten::addmm aten::baddbmm") ? 1 : 0;
  const Tensor &x = call.stack[first].toTensor(), &y = call.stack[first + 1].toTensor();
  if (call["weight"].isNone()) return ops::check_product_fits(x, y);
  if (x.dim() > 0 && y.dim() == 2) {
    check_result_fits(ops::extent(x.sizes().slice(0, x.dim() - 1)) * ops::extent(y.size(0)), x);
  }
}

void check_padded_size(const AtenCall& call) {
  const Tensor x = call.tensor("self");
  const Longs pads = call.integers("pad");
  Longs sizes = x.sizes().vec();
  for (size_t i = 0; i < pads.size() && i / 2 < sizes.size(); ++i) sizes.rbegin()[i / 2] += pads[i];
  check_result_fits(element_count(sizes), x);
}

void check_keeps_statistics(const AtenCall& call) {
  const bool uses_batch = call[call["training"].isNone() ? "use_input_stats" : "training"].toBool();
  if (uses_batch && (call["running_mean"].isTensor() || call["running_var"].isTensor())) {
    fail("it updates running statistics: call eval() on the network before exporting it");
  }
}

void drop_only_in_training(const AtenCall& call) {
  if (call.settings.training) return;
  call.set("train", false);
  call.set("training", false);
  call.set("dropout_p", 0.0);
}

struct CheckRow {
  std::string_view names;
  AtenCheck check;
};

constexpr CheckRow check_rows[] = {
    {"embedding", check_embedding},
    {"gather index_add index_copy index_select scatter scatter_add take_along_dim",
     check_index_along},
    {"index_select", check_index_select},
    {"index index_put", check_index_list},
    {"one_hot", check_one_hot},
    {"conv*", check_convolution},
    {"max_pool*", check_max_pool},
    {"adaptive_* upsample_*", check_resampled_size},
    {"eye full linspace new_* ones zeros", check_new_tensor_size},
    {"arange", check_range_size},
    {"repeat repeat_interleave tile", check_repeats},
    {"cat concat concatenate *stack", check_joined_size},
    {"addmm baddbmm bmm linear matmul mm", check_product_size},
    {"constant_pad_nd", check_padded_size},
    {"batch_norm instance_norm", check_keeps_statistics},
    {"*dropout rrelu scaled_dot_product_attention", drop_only_in_training},
};

}  // namespace

std::vector<AtenCheck> checks_for(std::string_view name) {
  std::vector<AtenCheck> checks;
  for (const CheckRow& row : check_rows) {
    if (is_among(name, row.names)) checks.push_back(row.check);
  }
  return checks;
}

bool needs_full_guard(std::string_view name) {
  return is_among(name,
                  "arange div divide embedding_bag floor_divide fmod remainder repeat_interleave "
                  "scaled_dot_product_attention split tensor_split unbind");
}

}  // namespace kiln::nn::imported
