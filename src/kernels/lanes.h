// A vector of floats as wide as this file's instruction set allows, and functions of it.
// Every one of them but a comparison gives NaN for NaN.
#pragma once

#if defined(__AVX2__)
#include <immintrin.h>
#endif

#include "kernels/kernels.h"

namespace kiln::runtime {
namespace {

#if defined(__AVX512F__)
constexpr int lanes = 16;
#elif defined(__AVX2__)
constexpr int lanes = 8;
#else
constexpr int lanes = 4;
#endif

using Floats [[gnu::vector_size(4 * lanes)]] = float;
using Ints [[gnu::vector_size(4 * lanes)]] = int32_t;

#define KILN_INLINE [[gnu::always_inline]] inline
// With its lambdas inlined, so that a whole vector and the last few lanes each get their own code.
#define KILN_KERNEL [[gnu::flatten, gnu::noinline]]

template <class To, class From>
KILN_INLINE To same_bits(From value) {
  return __builtin_bit_cast(To, value);
}

KILN_INLINE Floats all(float value) { return value - Floats{}; }

KILN_INLINE Ints lane_numbers() {
  Ints numbers{};
  for (int i = 0; i < lanes; ++i) numbers[i] = i;
  return numbers;
}

KILN_INLINE Ints first_lanes(int64_t count) { return lane_numbers() < static_cast<int32_t>(count); }

// These touch only the first `count` floats, which may be more than the lanes. Loads fill with
// zeros.
KILN_INLINE Floats load(const float* source, int64_t count = lanes) {
  Floats value{};
  if (count >= lanes) {
    __builtin_memcpy(&value, source, sizeof value);
    return value;
  }
#if defined(__AVX512F__)
  return _mm512_maskz_loadu_ps((1U << count) - 1, source);
#elif defined(__AVX2__)
  return _mm256_maskload_ps(source, same_bits<__m256i>(first_lanes(count)));
#else
  for (int64_t i = 0; i < count; ++i) value[i] = source[i];
  return value;
#endif
}

KILN_INLINE void store(float* target, Floats value, int64_t count = lanes) {
  if (count >= lanes) {
    __builtin_memcpy(target, &value, sizeof value);
    return;
  }
#if defined(__AVX512F__)
  _mm512_mask_storeu_ps(target, (1U << count) - 1, value);
#elif defined(__AVX2__)
  _mm256_maskstore_ps(target, same_bits<__m256i>(first_lanes(count)), value);
#else
  for (int64_t i = 0; i < count; ++i) target[i] = value[i];
#endif
}

// Calls `visit` with the position and the count of each vector's worth of a range.
template <class Visit>
KILN_INLINE void each_vector(int64_t count, Visit visit) {
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes) visit(i, int64_t{lanes});
  if (i < count) visit(i, count - i);
}

template <class Combine>
KILN_INLINE float across_lanes(Floats value, Combine combine) {
#pragma GCC unroll 4
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    Floats other{};
#if defined(__clang__)
    for (int i = 0; i < lanes; ++i) other[i] = value[i ^ distance];
#else
    other = __builtin_shuffle(value, lane_numbers() ^ distance);
#endif
    value = combine(value, other);
  }
  return value[0];
}

KILN_INLINE Floats at_least(Floats x, float low) { return x < low ? all(low) : x; }
KILN_INLINE Floats at_most(Floats x, float high) { return x > high ? all(high) : x; }
// NOLINTNEXTLINE(misc-redundant-expression): true of NaN alone
KILN_INLINE Floats greater(Floats a, Floats b) { return (b > a) | (b != b) ? b : a; }
KILN_INLINE Floats magnitude(Floats x) { return same_bits<Floats>(same_bits<Ints>(x) & INT32_MAX); }
KILN_INLINE float total(Floats x) {
  return across_lanes(x, [](Floats a, Floats b) { return a + b; });
}

// exp(x) = power * (1 + rest), where power is a power of two. x is first held within 87 of zero.
struct Exponential {
  KILN_INLINE explicit Exponential(Floats x) {
    x = at_most(at_least(x, -87), 87);
    constexpr float rounder =
        12582912;  // adding it leaves the nearest whole number in the low bits
    const Floats shifted = x * 1.44269504F + rounder;
    const Floats whole = shifted - rounder;
    const Floats r = x - whole * 0.693359375F + whole * 2.12194440e-4F;  // ln 2, in two parts
    using Bits [[gnu::vector_size(4 * lanes)]] = uint32_t;
    power = same_bits<Floats>((same_bits<Bits>(shifted) + 127) << 23);
    // Taylor's series, within 2e-7 for r up to ln(2)/2.
    rest =
        r + r * r * (1.F / 2 + r * (1.F / 6 + r * (1.F / 24 + r * (1.F / 120 + r * (1.F / 720)))));
  }

  KILN_INLINE Floats value() const { return power * rest + power; }
  KILN_INLINE Floats less_one() const { return power * rest + (power - 1); }

  Floats power, rest;
};

KILN_INLINE Floats exp_of(Floats x) { return x < -87 ? Floats{} : Exponential(x).value(); }
KILN_INLINE Floats sigmoid_of(Floats x) { return 1 / (1 + Exponential(-x).value()); }

KILN_INLINE Floats tanh_of(Floats x) {
  const Floats grown = Exponential(2 * x).less_one();
  return grown / (grown + 2);
}

// log(1 + exp(x)), from the series of atanh.
KILN_INLINE Floats softplus_of(Floats x) {
  const Floats small = exp_of(-magnitude(x));
  const Floats s = small / (2 + small);
  const Floats q = s * s;
  const Floats series =
      1 + q * (1.F / 3 + q * (1.F / 5 + q * (1.F / 7 + q * (1.F / 9 + q * (1.F / 11 + q / 13)))));
  return at_least(x, 0) + 2 * s * series;
}

// erfc(z) for z from 0 up: formula 7.1.26 of Abramowitz and Stegun, within 2e-7.
KILN_INLINE Floats error_tail(Floats z) {
  const Floats t = 1 / (1 + 0.3275911F * z);
  const Floats series =
      t * (0.254829592F +
           t * (-0.284496736F + t * (1.421413741F + t * (-1.453152027F + t * 1.061405429F))));
  return series * exp_of(-z * z);
}

KILN_INLINE Floats gelu_of(Floats x) {
  const Floats tail = 0.5F * error_tail(magnitude(x) * 0.70710678F);
  return x * (x < 0 ? tail : 1 - tail);
}

KILN_INLINE Floats erf_of(Floats x) {
  const Floats rest = 1 - error_tail(magnitude(x));
  return x < 0 ? -rest : rest;
}

// As a square, it overflows and underflows where a float does.
KILN_INLINE Floats unbounded_exp_of(Floats x) {
  const Floats root = Exponential(0.5F * x).value();
  return root * root;
}

// For what has no vector form here.
template <class Function>
KILN_INLINE Floats by_lane(Floats x, Function function) {
  for (int i = 0; i < lanes; ++i) x[i] = function(x[i]);
  return x;
}

// Gives `use` the activation as a function of a vector, so that the choice is outside its loops.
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
      return use([=](Floats x) { return x < 0 ? a * x : x; });
    case Activation::elu:
      return use([=](Floats x) { return x > 0 ? c * x : a * Exponential(b * x).less_one(); });
    case Activation::gelu:
      return use([](Floats x) { return gelu_of(x); });
    case Activation::silu:
      return use([](Floats x) { return x * (x < -87 ? Floats{} : sigmoid_of(x)); });
    case Activation::mish:
      return use([](Floats x) { return x * tanh_of(softplus_of(x)); });
    case Activation::sigmoid:
      return use([](Floats x) { return sigmoid_of(x); });
    case Activation::tanh:
      return use([](Floats x) { return tanh_of(x); });
    case Activation::softplus:
      return use([=](Floats x) { return a * x > b ? x : softplus_of(a * x) / a; });
    case Activation::softsign:
      return use([](Floats x) { return x / (1 + magnitude(x)); });
    case Activation::logsigmoid:
      return use([](Floats x) { return -softplus_of(-x); });
    case Activation::tanhshrink:
      return use([](Floats x) { return x - tanh_of(x); });
    case Activation::hardshrink:
      return use([=](Floats x) { return magnitude(x) <= a ? Floats{} : x; });
    case Activation::softshrink:
      return use([=](Floats x) { return x - at_most(at_least(x, -a), a); });
    case Activation::threshold:
      return use([=](Floats x) { return x <= a ? all(b) : x; });
    case Activation::gelu_tanh:
      return use([](Floats x) {
        const Floats inner = 1.59576912F * (x + 0.044715F * x * x * x);
        return x * (inner < -87 ? Floats{} : sigmoid_of(inner));
      });
    case Activation::abs:
      return use([](Floats x) { return magnitude(x); });
    case Activation::sqrt:
      return use([](Floats x) { return by_lane(x, [](float v) { return __builtin_sqrtf(v); }); });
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
        for (int i = 0; i < lanes; ++i) x[i] = __builtin_powf(x[i], z[i]);
        return x;
      });
    case Binary::maximum:
      return use([](Floats x, Floats z) { return greater(x, z); });
    case Binary::minimum:
      return use([](Floats x, Floats z) { return -greater(-x, -z); });
    case Binary::less:
      return use([](Floats x, Floats z) { return x < z ? all(1) : Floats{}; });
    case Binary::at_most:
      return use([](Floats x, Floats z) { return x <= z ? all(1) : Floats{}; });
    case Binary::equal:
      return use([](Floats x, Floats z) { return x == z ? all(1) : Floats{}; });
    case Binary::differs:
      return use([](Floats x, Floats z) { return x != z ? all(1) : Floats{}; });
  }
}

}  // namespace
}  // namespace kiln::runtime
