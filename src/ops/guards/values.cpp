// Guards against particular values and shapes that make an operator crash, hang or miscount.
#include "base/error.h"
#include "ops/convolution_layout.h"
#include "ops/guards/registry.h"
#include "tensor/convert.h"
#include "tensor/memory.h"

namespace kiln::ops {
namespace {

// These sort with a plain <, which a NaN defeats: equal items then go uncounted.
void guard_comparable(const GuardedCall& call) {
  const Tensor& x = call.stack[0].toTensor();
  if (x.is_floating_point() && x.isnan().any().item<bool>())
    fail(call.label("self"), " must not hold nulls");
}

// Rejection sampling never accepts a NaN.
void guard_sampling(const GuardedCall& call) {
  constexpr double most_events = 1e15;
  for (const char* name : {"self", "count"}) check_within(call, name, 0, most_events);
  check_within(call, "prob", 0, 1);
}

// In place, the result's own check would come too late.
void guard_rank(const GuardedCall& call) {
  if (call.tensor("self").dim() >= static_cast<int64_t>(tensor::max_dimensions)) {
    fail("the limit is ", tensor::max_dimensions, " dimensions");
  }
}

// The digit in the operator's name is the number of dimensions, and each has two ends.
void guard_padding(const GuardedCall& call) {
  const std::string& name = call.schema.name;
  const int ends = 2 * (name[name.size() - 2] - '0');
  if (std::ssize(call["padding"].toListRef()) != ends) fail("padding must be ", ends, " longs");
}

// The heads of query are divided by those of key and of value.
void guard_grouped_heads(const GuardedCall& call) {
  if (!call["enable_gqa"].toBool()) return;
  for (const char* name : {"key", "value"}) {
    const Tensor x = call.tensor(name);
    if (x.dim() > 2 && x.size(-3) == 0) fail(name, " must have at least one head");
  }
}

// The gradient is written to the first row, even if there is none.
void guard_pdist(const GuardedCall& call) {
  const Tensor x = call.tensor("self");
  if (x.requires_grad() && x.dim() == 2 && x.size(0) == 0) {
    fail(call.label("self"), " must have rows if it needs a gradient");
  }
  if (x.dim() == 2) check_result_fits(element_count({x.size(0), x.size(0)}) / 2, x);
}

// The span is divided by the step as longs, which traps on an overflow or a step cut to zero.
void guard_arange(const GuardedCall& call) {
  constexpr double widest = 0x1p62;
  const bool is_typed = !call["dtype"].isNone();
  if (is_typed && !at::isIntegralType(call["dtype"].toScalarType(), false)) return;
  if (is_typed && !call["step"].isNone() && std::abs(call["step"].toScalar().toDouble()) < 1) {
    fail("step must be at least 1 in size in a range of integers");
  }
  for (const char* name : {"start", "end"}) {
    const c10::IValue& bound = call[name];
    if (bound.isNone() || (!is_typed && !bound.isInt())) continue;
    if (std::abs(bound.toScalar().toDouble()) < widest) continue;
    fail(name, " must be within 2^62 in a range of integers");
  }
}

// Every convolution takes its input first, and its weight second.
void guard_convolution(const GuardedCall& call) {
  avoid_faulty_convolution(call.stack[0].toTensor(), call.stack[1].toTensor(),
                           call["stride"].toIntVector(), call["groups"].toInt());
}

}  // namespace

GuardRows value_guards() {
  return {
      {"mode unique_dim", guard_comparable},
      {"poisson binomial", guard_sampling},
      {"unsqueeze", guard_rank, from_aten},
      {"*_pad1d *_pad2d *_pad3d", guard_padding},
      {"scaled_dot_product_attention", guard_grouped_heads},
      {"convolution conv1d conv2d conv3d conv_transpose*", guard_convolution},
      {"pdist", guard_pdist},
      {"arange", guard_arange},
  };
}

}  // namespace kiln::ops
