// Guards of pointwise arithmetic and comparisons, and of conversions between dtypes.
#include <ATen/ScalarOps.h>

#include "base/error.h"
#include "k/capi.h"
#include "ops/guards/registry.h"
#include "tensor/dtype.h"

namespace kiln::ops {
namespace {

bool can_represent(at::ScalarType type, int64_t value) {
  switch (type) {
    case at::kByte:
      return std::in_range<uint8_t>(value);
    case at::kChar:
      return std::in_range<int8_t>(value);
    case at::kShort:
      return std::in_range<int16_t>(value);
    case at::kInt:
      return std::in_range<int32_t>(value);
    default:
      return true;
  }
}

// ATen would cut a long atom down to its partner's width, making 0N a zero beside ints.
// A null or an infinity becomes the partner's own, and a number beyond its range widens the result.
void fit_atom(c10::IValue& operand, const Tensor& partner, bool bytes_wrap) {
  const Tensor& atom = operand.toTensor();
  if (!atom.unsafeGetTensorImpl()->is_wrapped_number() || atom.scalar_type() != at::kLong) return;
  const int64_t value = *atom.const_data_ptr<int64_t>();
  const at::ScalarType type = partner.scalar_type();
  const bool has_nulls = type == at::kShort || type == at::kInt || partner.is_floating_point();
  if (has_nulls &&
      (value == kdb::null_long || std::abs(value) == std::numeric_limits<int64_t>::max())) {
    const Tensor own = tensor::cast(at::scalar_tensor(value, at::kLong), type);
    operand = at::native::wrapped_scalar_tensor(own.item());
  } else if (!can_represent(type, value) && (has_nulls || !bytes_wrap)) {
    operand =
        at::full(Longs(partner.dim(), 1), value, at::dtype(at::kLong).device(partner.device()));
  }
}

void fit_atoms(Stack& stack, bool bytes_wrap) {
  fit_atom(stack[0], stack[1].toTensor(), bytes_wrap);
  fit_atom(stack[1], stack[0].toTensor(), bytes_wrap);
}

// Arithmetic on bytes wraps around, but a comparison must not take 256 for 0.
void guard_comparison(const GuardedCall& call) {
  if (call.stack[1].isTensor()) fit_atoms(call.stack, false);
}

// A long atom keeps its value beside a narrower tensor, and the broadcast result must fit in
// memory.
void guard_operand_pair(const GuardedCall& call) {
  Stack& stack = call.stack;
  if (stack.size() < 2 || !stack[0].isTensor() || !stack[1].isTensor()) return;
  const Tensor& x = stack[0].toTensor();
  const Tensor& y = stack[1].toTensor();
  // ATen would divide by the size.
  if (x.is_sparse() && y.is_sparse() && x.sizes() != y.sizes() && !(x.numel() && y.numel())) {
    fail("an empty sparse tensor cannot be broadcast with another sparse one");
  }
  fit_atoms(stack, true);
  check_broadcast_fits(stack);
}

// ATen finds a zero only on reaching it, which would leave an in-place call half done.
void check_no_zero_divisor(const GuardedCall& call, const Tensor& divisor) {
  if (all_true(divisor)) return;
  fail(call.label("other"), " must not hold a zero when ", call.label("self"), " and ",
       call.label("other"), " are integers");
}

// The processor traps on the least integer divided by -1, so 1 stands in: both leave no remainder.
void guard_remainder(const GuardedCall& call) {
  const Tensor y = call.tensor("other");
  const at::ScalarType type = at::result_type(call.tensor("self"), y);
  if (!at::isIntegralType(type, false)) return;
  Tensor divisor = y.to(type);
  check_no_zero_divisor(call, divisor);
  if (!at::isSignedType(type)) return;
  divisor = divisor.masked_fill(divisor == -1, 1);
  call.stack[1] = call.stack[1].isTensor() ? c10::IValue(divisor) : c10::IValue(divisor.item());
}

bool holds_least_integer(const Tensor& values, at::ScalarType type) {
  if (!at::isSignedType(type)) return false;
  const int64_t least = std::numeric_limits<int64_t>::min() >> (64 - 8 * c10::elementSize(type));
  return !all_true(values.to(type) != least);
}

// The processor traps on the least integer divided by -1.
void guard_quotient(const GuardedCall& call) {
  if (call["rounding_mode"].isNone() && !call.schema.name.starts_with("floor")) return;
  const Tensor x = call.tensor("self");
  const Tensor y = call.tensor("other");
  const at::ScalarType type = at::result_type(x, y);
  if (!at::isIntegralType(type, false)) return;
  check_no_zero_divisor(call, y.to(type));
  if (holds_least_integer(x, type) && !all_true(y.to(type) != -1)) {
    fail("an integer null cannot be divided by -1");
  }
}

void guard_common_factor(const GuardedCall& call) {
  const at::ScalarType type = at::result_type(call.tensor("self"), call.tensor("other"));
  for (const char* name : {"self", "other"}) {
    if (at::isIntegralType(type, false) && holds_least_integer(call.tensor(name), type)) {
      fail(name, " must not hold nulls");
    }
  }
}

// ATen's own change of type would make numbers of nulls.
void keep_nulls(const GuardedCall& call) {
  const Tensor like = call.tensor("other");
  if (!like.defined() && call["dtype"].isNone()) return;
  const auto type = like.defined() ? like.scalar_type() : call["dtype"].toScalarType();
  const Tensor x = call.tensor("self");
  const bool from_integers = at::isIntegralType(x.scalar_type(), false);
  // Plain functions leave a conversion to integers to ATen.
  if (call.route == from_kiln ? from_integers && at::isFloatingType(type)
                              : from_integers || at::isIntegralType(type, false)) {
    call.stack[0] = tensor::cast(x, type);
  }
}

void keep_source_nulls(const GuardedCall& call) {
  call.stack[1] = tensor::cast(call.tensor("src"), call.tensor("self").scalar_type());
}

// A byte other than 0 or 1 is no boolean.
void guard_reinterpretation(const GuardedCall& call) {
  if (call["dtype"].isNone()) return;
  if ((call["dtype"].toScalarType() == at::kBool) !=
      (call.tensor("self").scalar_type() == at::kBool)) {
    fail("booleans cannot share memory with another type; use to");
  }
}

// Each degree is a step of a recurrence.
void guard_degree(const GuardedCall& call) { check_within(call, "n", -most_steps, most_steps); }

// The series is summed from q upwards, one term for each unit below zero.
void guard_zeta(const GuardedCall& call) {
  const bool is_zeta = !call["other"].isNone();
  if (!is_zeta && call["n"].toInt() < 2) return;
  const char* name = is_zeta ? "other" : "self";
  if (!all_true(~(call.tensor(name).to(at::kDouble) < -most_steps))) {
    fail(name, " must not hold numbers below ", -most_steps);
  }
}

}  // namespace

void guard_pointwise(const GuardedCall& call) {
  if (call.route == from_export) return check_broadcast_fits(call.stack);
  guard_operand_pair(call);
}

GuardRows elementwise_guards() {
  return {
      {"fmod remainder", guard_remainder},
      // The plain function Div has no rounding mode.
      {"div divide floor_divide", guard_quotient, from_aten | from_export},
      {"div divide floor_divide fmod remainder", guard_operand_pair, from_export},
      {"gcd lcm", guard_common_factor},
      {"*_polynomial_*", guard_degree},
      {"special_zeta *polygamma", guard_zeta},
      {"view view_copy", guard_reinterpretation},
      // These keep the meaning of q's nulls, which an exported program does not have.
      {"eq ne ge gt le lt greater greater_equal less less_equal not_equal", guard_comparison,
       from_kiln | from_aten},
      {"to type_as sum nansum mean nanmean prod cumsum cumprod", keep_nulls, from_kiln | from_aten},
      {"copy", keep_source_nulls, from_aten},
  };
}

}  // namespace kiln::ops
