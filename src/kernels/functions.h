// Elementwise functions of a SIMD vector. All but the comparisons propagate NaN.
#pragma once

#include "kernels/lanes.h"

namespace kiln::runtime {
namespace {

// The lowest power's coefficient comes first.
template <class... Rest>
KILN_INLINE Floats polynomial(Floats x, float first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first;
  } else {
    return multiply_add(polynomial(x, rest...), x, first);
  }
}

// exp(x) = power * (1 + rest), where power is a power of two. x is first clamped to +-bound.
struct Exponential {
  KILN_INLINE explicit Exponential(Floats x, float bound = 87) {
    x = at_most(at_least(x, -bound), bound);
    // Adding `rounder` leaves the nearest integer in the low bits, plus a float's exponent bias.
    constexpr float rounder = 12582912 + 127;
    const Floats shifted = multiply_add(x, 1.44269504F, rounder);
    const Floats whole = shifted - rounder;
    // ln 2, in two parts.
    const Floats r = multiply_add(whole, 2.12194440e-4F, multiply_add(whole, -0.693359375F, x));
    const hn::ScalableTag<uint32_t> of_bits;
    power = hn::BitCast(of_floats, hn::ShiftLeft<23>(hn::BitCast(of_bits, shifted.v)));
    // Taylor's series, within 2e-7 for r up to ln(2)/2.
    rest = multiply_add(r * r, polynomial(r, 1.F / 2, 1.F / 6, 1.F / 24, 1.F / 120, 1.F / 720), r);
  }

  KILN_INLINE Floats value() const { return multiply_add(power, rest, power); }
  KILN_INLINE Floats less_one() const { return multiply_add(power, rest, power - 1); }

  Floats power, rest;
};

KILN_INLINE Floats exp_of(Floats x) { return where(x < -87, 0, Exponential(x).value()); }
KILN_INLINE Floats sigmoid_of(Floats x) { return 1 / (1 + Exponential(-x).value()); }
// x * sigmoid(z), which is 0 where the sigmoid would underflow.
KILN_INLINE Floats gated(Floats x, Floats z) { return x * where(z < -87, 0, sigmoid_of(z)); }

KILN_INLINE Floats tanh_of(Floats x) {
  const Floats grown = Exponential(x + x).less_one();
  return grown / (grown + 2);
}

// sigmoid(gate) * tanh(x), with one division. The bound keeps the divisor finite.
KILN_INLINE Floats gated_tanh(Floats gate, Floats x) {
  constexpr float bound = 43;
  const Floats grown = Exponential(x + x, bound).less_one(), divisor = grown + 2;
  return grown / multiply_add(Exponential(-gate, bound).value(), divisor, divisor);
}

// log(1 + exp(x)), from the series of atanh.
KILN_INLINE Floats softplus_of(Floats x) {
  const Floats small = exp_of(-magnitude(x));
  const Floats s = small / (2 + small);
  const Floats series =
      polynomial(s * s, 1.F, 1.F / 3, 1.F / 5, 1.F / 7, 1.F / 9, 1.F / 11, 1.F / 13);
  return multiply_add(s + s, series, at_least(x, 0));
}

// erfc(z) for z from 0 up: formula 7.1.26 of Abramowitz and Stegun, within 2e-7.
KILN_INLINE Floats erfc_of(Floats z) {
  const Floats t = 1 / multiply_add(0.3275911F, z, 1);
  return t * polynomial(t, 0.254829592F, -0.284496736F, 1.421413741F, -1.453152027F, 1.061405429F) *
         exp_of(-z * z);
}

KILN_INLINE Floats gelu_of(Floats x) {
  const Floats tail = 0.5F * erfc_of(magnitude(x) * 0.70710678F);
  return x * where(x < 0, tail, 1 - tail);
}

KILN_INLINE Floats erf_of(Floats x) {
  const Floats rest = 1 - erfc_of(magnitude(x));
  return where(x < 0, -rest, rest);
}

// Computed as exp(x/2) squared, so that it overflows and underflows where a float does.
KILN_INLINE Floats unbounded_exp_of(Floats x) {
  const Floats root = Exponential(0.5F * x).value();
  return root * root;
}

// Applies a scalar function to each lane, for functions that have no vector form here.
template <class Function>
KILN_INLINE Floats by_lane(Floats x, Floats z, Function function) {
  float xs[lanes], zs[lanes];
  store(xs, x);
  store(zs, z);
  for (int i = 0; i < lanes; ++i) xs[i] = function(xs[i], zs[i]);
  return load(xs);
}

template <class Function>
KILN_INLINE Floats by_lane(Floats x, Function function) {
  return by_lane(x, x, [&](float value, float) { return function(value); });
}

// Calls `use` with the activation as a lambda, so that the switch is outside the caller's loops.
template <class Use>
KILN_INLINE void with_function(const Activation& activation, Use use) {
  const float a = activation.a, b = activation.b, c = activation.c;
  switch (activation.function) {
    case Activation::identity:
      return use([](Floats x) { return x; });
    case Activation::relu:
      return use([](Floats x) { return at_least(x, 0); });
    case Activation::clamp:
      return use([=](Floats x) { return at_most(at_least(x, a), b); });
    case Activation::leaky:
      return use([=](Floats x) { return where(x < 0, a * x, x); });
    case Activation::elu:
      return use([=](Floats x) { return where(x > 0, c * x, a * Exponential(b * x).less_one()); });
    case Activation::gelu:
      return use([](Floats x) { return gelu_of(x); });
    case Activation::silu:
      return use([](Floats x) { return gated(x, x); });
    case Activation::mish:
      return use([](Floats x) { return x * tanh_of(softplus_of(x)); });
    case Activation::sigmoid:
      return use([](Floats x) { return sigmoid_of(x); });
    case Activation::tanh:
      return use([](Floats x) { return tanh_of(x); });
    case Activation::softplus:
      return use([=](Floats x) { return where(a * x > b, x, softplus_of(a * x) / a); });
    case Activation::softsign:
      return use([](Floats x) { return x / (1 + magnitude(x)); });
    case Activation::logsigmoid:
      return use([](Floats x) { return -softplus_of(-x); });
    case Activation::tanhshrink:
      return use([](Floats x) { return x - tanh_of(x); });
    case Activation::hardshrink:
      return use([=](Floats x) { return where(magnitude(x) <= a, 0, x); });
    case Activation::softshrink:
      return use([=](Floats x) { return x - at_most(at_least(x, -a), a); });
    case Activation::threshold:
      return use([=](Floats x) { return where(x <= a, b, x); });
    case Activation::gelu_tanh:
      return use(
          [](Floats x) { return gated(x, 1.59576912F * multiply_add(0.044715F * x, x * x, x)); });
    case Activation::abs:
      return use([](Floats x) { return magnitude(x); });
    case Activation::sqrt:
      return use([](Floats x) -> Floats { return hn::Sqrt(x.v); });
    case Activation::exp:
      return use([](Floats x) { return unbounded_exp_of(x); });
    case Activation::log:
      return use([](Floats x) { return by_lane(x, [](float v) { return __builtin_logf(v); }); });
    case Activation::erf:
      return use([](Floats x) { return erf_of(x); });
    case Activation::sin:
      return use([](Floats x) { return by_lane(x, [](float v) { return __builtin_sinf(v); }); });
    case Activation::cos:
      return use([](Floats x) { return by_lane(x, [](float v) { return __builtin_cosf(v); }); });
    case Activation::floor:
      return use([](Floats x) { return by_lane(x, [](float v) { return __builtin_floorf(v); }); });
    case Activation::round:
      return use([](Floats x) { return by_lane(x, [](float v) { return __builtin_rintf(v); }); });
  }
}

// The same for an operation on two vectors.
template <class Use>
KILN_INLINE void with_operation(Binary operation, Use use) {
  switch (operation) {
    case Binary::add:
      return use([](Floats x, Floats z) { return x + z; });
    case Binary::subtract:
      return use([](Floats x, Floats z) { return x - z; });
    case Binary::multiply:
      return use([](Floats x, Floats z) { return x * z; });
    case Binary::divide:
      return use([](Floats x, Floats z) { return x / z; });
    case Binary::power:
      return use([](Floats x, Floats z) {
        return by_lane(x, z, [](float base, float power) { return __builtin_powf(base, power); });
      });
    case Binary::maximum:
      return use([](Floats x, Floats z) { return greater(x, z); });
    case Binary::minimum:
      return use([](Floats x, Floats z) { return -greater(-x, -z); });
    case Binary::less:
      return use([](Floats x, Floats z) { return where(x < z, 1, 0); });
    case Binary::at_most:
      return use([](Floats x, Floats z) { return where(x <= z, 1, 0); });
    case Binary::equal:
      return use([](Floats x, Floats z) { return where(are_equal(x, z), 1, 0); });
    case Binary::differs:
      return use([](Floats x, Floats z) { return where(are_equal(x, z), 0, 1); });
  }
}

}  // namespace
}  // namespace kiln::runtime
