// Rows of the op table for pointwise (item by item) arithmetic and comparisons.
#include "ops/limits.h"
#include "ops/op.h"
#include "tensor/dtype.h"

namespace kiln::ops {
namespace {

// With an in-place partner: "mul_.Tensor" for "mul.Tensor".
Op with_in_place_overload(const char* name, const std::string& overload, const char* arguments) {
  Op op = simple(name, overload, arguments);
  std::string& partner = op.forms.front().in_place = overload;
  partner.insert(std::min(partner.find('.'), partner.size()), "_");
  return op;
}

Op unary(const char* name, const std::string& aten) {
  return with_in_place_overload(name, aten, "x");
}
Op binary(const char* name, const std::string& aten) {
  return with_in_place_overload(name, aten + ".Tensor", "x y");
}

Op power_op(const char* name, const std::string& aten) {
  return {name,
          "torch." + aten,
          {{aten + ".Tensor_Scalar", "x y", aten + "_.Scalar"},
           {aten + ".Scalar", "x y"},
           {aten + ".Tensor_Tensor", "x y", aten + "_.Tensor"}}};
}

// Gives the first two arguments one type, for an operator that does not promote them itself.
void promote_operands(Stack& stack) {
  const at::ScalarType type = at::result_type(stack[0].toTensor(), stack[1].toTensor());
  for (const size_t i : {0, 1}) stack[i] = tensor::cast(stack[i].toTensor(), type);
}

// Both bounds must be given, so that a tensor meant as one is not taken for the output.
Tensor clamped(const Tensor& x, const std::optional<at::Scalar>& low,
               const std::optional<at::Scalar>& high) {
  return at::clamp(x, low, high);
}

Tensor multivariate_log_gamma(const Tensor& x, int64_t p) {
  // p offsets, and p terms for each item.
  check_result_fits((extent(x.sizes()) + 1) * static_cast<double>(p), x);
  return at::mvlgamma(x, p);
}

}  // namespace

Ops pointwise_ops() {
  constexpr const char* tolerances = "x y rtol atol equalnan";
  Ops ops = {
      unary("Abs", "abs"),
      unary("Acos", "acos"),
      unary("Asin", "asin"),
      unary("Atan", "atan"),
      unary("Cos", "cos"),
      unary("Exp", "exp"),
      unary("Floor", "floor"),
      unary("Log", "log"),
      unary("Neg", "neg"),
      unary("Not", "logical_not"),
      unary("Reciprocal", "reciprocal"),
      unary("Sin", "sin"),
      unary("Sqrt", "sqrt"),
      unary("Tan", "tan"),
      unary("bitwisenot", "bitwise_not"),
      simple("angle", "angle", "x"),
      {"clamp",
       "torch.clamp; a null bound leaves that side open",
       {{Kernel(clamped), "x low high"}}},
      {"mvlgamma", "torch.mvlgamma", {{Kernel(multivariate_log_gamma), "x p"}}},

      simple("add", "add.Tensor", "x y alpha"),
      simple("addcdiv", "addcdiv", "x y z value"),
      simple("addcmul", "addcmul", "x y z value"),
      binary("mul", "mul"),
      binary("Div", "div"),
      binary("fmod", "fmod"),
      binary("remainder", "remainder"),
      with_in_place_overload("atan2", "atan2", "x y"),
      with_in_place_overload("xor", "logical_xor", "x y"),
      power_op("pow", "pow"),
      power_op("fpow", "float_power"),
      Op{"lerp", "torch.lerp", {{"lerp.Scalar", "x y weight"}, {"lerp.Tensor", "x y weight"}}}
          .prepared_by(promote_operands),

      simple("allclose", "allclose", tolerances, Output::no).prepared_by(promote_operands),
      simple("close", "isclose", tolerances, Output::no).prepared_by(promote_operands),
      simple("equal", "equal", "x y", Output::no),
  };
  for (const char* name : {"ceil", "cosh",    "digamma", "erf",   "erfc", "erfinv", "expm1",
                           "frac", "lgamma",  "log10",   "log1p", "log2", "round",  "rsqrt",
                           "sgn",  "sigmoid", "sign",    "sinh",  "tanh", "trunc"}) {
    ops.push_back(unary(name, name));
  }
  for (const char* name : {"eq", "ge", "gt", "le", "lt", "ne"}) {
    ops.push_back(binary(name, name));
  }
  for (const char* name : {"fmax", "fmin", "maximum", "minimum"}) {
    ops.push_back(simple(name, name, "x y"));
  }
  for (const std::string name : {"finite", "inf", "nan", "neginf", "posinf"}) {
    ops.push_back(simple(name, "is" + name, "x", Output::no));
  }
  return ops;
}

}  // namespace kiln::ops
