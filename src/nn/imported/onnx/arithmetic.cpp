// ONNX's elementwise arithmetic, comparisons and logic.
#include "nn/imported/onnx/operators.h"
#include "ops/guards.h"

namespace kiln::nn::imported {
namespace {

// Refuses a zero, and has 1 in place of -1.
Tensor without_trapping_divisors(const Tensor& x, const Tensor& y) {
  static const ops::Guards guards("fmod.Tensor", {"A", "B"});
  return guards.check(x, y)[1].toTensor();
}

void check_same_type(const Tensor& x, const Tensor& y) {
  if (x.scalar_type() != y.scalar_type()) fail("the operands must have the same type");
}

Tensor divide(const Tensor& x, const Tensor& y) {
  if (x.is_floating_point()) return x / y;
  check_same_type(x, y);
  const Tensor safe = without_trapping_divisors(x, y);
  const Tensor quotient = at::div(x, safe, "trunc");
  const bool has_minus_one = at::isSignedType(y.scalar_type()) && (y == -1).any().item<bool>();
  return has_minus_one ? at::where(y == -1, -quotient, quotient) : quotient;
}

Kernel modulo(OnnxNode& node) {
  return [truncates = node.flag("fmod")](const Frame& in) {
    const Tensor x = in[0];
    Tensor y = in[1];
    check_broadcast({x, y});
    if (!x.is_floating_point()) {
      check_same_type(x, y);
      y = without_trapping_divisors(x, y);
    }
    return truncates ? at::fmod(x, y) : at::remainder(x, y);
  };
}

Tensor power(const Frame& in) {
  const Tensor x = in[0], exponent = in[1];
  if (x.is_floating_point() && in.is_known(1) && exponent.numel() == 1 &&
      exponent.dim() <= x.dim()) {
    return at::pow(x, in.scalar(1));
  }
  check_broadcast({x, exponent});
  return as_type(at::pow(x, exponent), x.scalar_type());
}

Tensor folded(const Frame& in, Tensor (*combine)(const Tensor&, const Tensor&)) {
  Tensor result = in[0];
  for (size_t i = 1; i < in.count(); ++i) {
    check_broadcast({result, in[i]});
    result = combine(result, in[i]);
  }
  return result;
}

Tensor plus(const Tensor& x, const Tensor& y) { return x + y; }

Tensor clip(const Frame& in) {
  if (!in.has(1) && !in.has(2)) return in[0];
  if ((!in.has(1) || in.is_known(1)) && (!in.has(2) || in.is_known(2))) {
    const auto bound = [&](size_t i) {
      return in.has(i) ? std::optional(in.scalar(i)) : std::nullopt;
    };
    return at::clamp(in[0], bound(1), bound(2));
  }
  const auto bound = [&](size_t i) {
    return in.has(i) ? std::optional(in[i].view(at::IntArrayRef())) : std::nullopt;
  };
  return at::clamp(in[0], bound(1), bound(2));
}

Tensor choose(const Frame& in) {
  check_broadcast({in[0], in[1], in[2]});
  return at::where(in[0], in[1], in[2]);
}

Kernel is_infinite(OnnxNode& node) {
  const bool negative = node.flag("detect_negative", true);
  const bool positive = node.flag("detect_positive", true);
  return [=](const Frame& in) {
    if (negative == positive) return positive ? at::isinf(in[0]) : at::zeros_like(in[0], at::kBool);
    return positive ? at::isposinf(in[0]) : at::isneginf(in[0]);
  };
}

Kernel cast(OnnxNode& node) {
  node.ignore("saturate");
  node.ignore("round_mode");
  return [type = onnx_type(node.required_integer("to"))](const Frame& in) {
    return as_type(in[0], in.settings().type_for(type));
  };
}

Kernel cast_like(OnnxNode& node) {
  node.ignore("saturate");
  node.ignore("round_mode");
  return [](const Frame& in) { return as_type(in[0], in[1].scalar_type()); };
}

}  // namespace

OnnxOperators onnx_arithmetic() {
  return {
      {"Abs", at::abs},
      {"Acos", at::acos},
      {"Acosh", at::acosh},
      {"Add", plus},
      {"And", at::logical_and},
      {"Asin", at::asin},
      {"Asinh", at::asinh},
      {"Atan", at::atan},
      {"Atanh", at::atanh},
      {"BitwiseAnd", at::bitwise_and},
      {"BitwiseNot", at::bitwise_not},
      {"BitwiseOr", at::bitwise_or},
      {"BitwiseXor", at::bitwise_xor},
      {"Cast", {}, cast},
      {"CastLike", {2, 2}, cast_like},
      {"Ceil", at::ceil},
      {"Clip", {1, 3}, clip},
      {"Cos", at::cos},
      {"Cosh", at::cosh},
      {"Div", divide},
      {"Equal", at::eq},
      {"Erf", at::erf},
      {"Exp", at::exp},
      {"Expm1", at::expm1},
      {"Floor", at::floor},
      {"Greater", at::gt},
      {"GreaterOrEqual", at::ge},
      {"IsInf", {}, is_infinite},
      {"IsNaN", at::isnan},
      {"Less", at::lt},
      {"LessOrEqual", at::le},
      {"Log", at::log},
      {"Log1p", at::log1p},
      {"Max", {1, any_number}, [](const Frame& in) { return folded(in, at::maximum); }},
      {"Mean",
       {1, any_number},
       [](const Frame& in) { return folded(in, plus) / static_cast<double>(in.count()); }},
      {"Min", {1, any_number}, [](const Frame& in) { return folded(in, at::minimum); }},
      {"Mod", {2, 2}, modulo},
      {"Mul", at::mul},
      {"Neg", at::neg},
      {"Not", at::logical_not},
      {"Or", at::logical_or},
      {"Pow", {2, 2}, power},
      {"Reciprocal", at::reciprocal},
      {"Round", at::round},
      {"Sign", at::sign},
      {"Sin", at::sin},
      {"Sinh", at::sinh},
      {"Sqrt", at::sqrt},
      {"Sub", [](const Tensor& x, const Tensor& y) { return x - y; }},
      {"Sum", {1, any_number}, [](const Frame& in) { return folded(in, plus); }},
      {"Tan", at::tan},
      {"Where", {3, 3}, choose},
      {"Xor", at::logical_xor},
  };
}

}  // namespace kiln::nn::imported
