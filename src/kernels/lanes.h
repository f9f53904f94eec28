// A vector of floats as wide as this compilation's instruction set allows, on Google Highway.
#pragma once

#include <hwy/highway.h>

#include "kernels/kernels.h"

#define KILN_INLINE [[gnu::always_inline]] inline
// Inlines a kernel's lambdas, so that the full vectors and the remainder each get their own code.
#define KILN_KERNEL [[gnu::flatten, gnu::noinline, maybe_unused]]

namespace kiln::runtime {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> of_floats;
constexpr hn::ScalableTag<int32_t> of_ints;
constexpr int lanes = HWY_LANES(float);

using FloatVector = hn::Vec<hn::ScalableTag<float>>;
using IntVector = hn::Vec<hn::ScalableTag<int32_t>>;
using Mask = hn::Mask<hn::ScalableTag<float>>;

// Highway's vector with implicit broadcast from a float, so that formulas read naturally.
struct Floats {
  KILN_INLINE Floats(FloatVector vector) : v(vector) {}
  KILN_INLINE Floats(float number = 0) : v(hn::Set(of_floats, number)) {}

  FloatVector v;
};

// clang-format off
KILN_INLINE Floats operator+(Floats x, Floats z) { return hn::Add(x.v, z.v); }
KILN_INLINE Floats operator-(Floats x, Floats z) { return hn::Sub(x.v, z.v); }
KILN_INLINE Floats operator*(Floats x, Floats z) { return hn::Mul(x.v, z.v); }
KILN_INLINE Floats operator/(Floats x, Floats z) { return hn::Div(x.v, z.v); }
KILN_INLINE Floats operator-(Floats x) { return hn::Neg(x.v); }
KILN_INLINE void operator+=(Floats& x, Floats z) { x = x + z; }
KILN_INLINE Mask operator<(Floats x, Floats z) { return hn::Lt(x.v, z.v); }
KILN_INLINE Mask operator>(Floats x, Floats z) { return hn::Gt(x.v, z.v); }
KILN_INLINE Mask operator<=(Floats x, Floats z) { return hn::Le(x.v, z.v); }
KILN_INLINE Mask are_equal(Floats x, Floats z) { return hn::Eq(x.v, z.v); }
KILN_INLINE Floats where(Mask mask, Floats x, Floats z) { return hn::IfThenElse(mask, x.v, z.v); }
KILN_INLINE Floats multiply_add(Floats x, Floats z, Floats sum) { return hn::MulAdd(x.v, z.v, sum.v); }
KILN_INLINE Floats magnitude(Floats x) { return hn::Abs(x.v); }
KILN_INLINE float total(Floats x) { return hn::GetLane(hn::SumOfLanes(of_floats, x.v)); }
// clang-format on

// These four give NaN for NaN.
#if HWY_ARCH_X86 && HWY_TARGET != HWY_EMU128
// x86's instructions give their second operand if either is NaN.
KILN_INLINE Floats at_least(Floats x, Floats low) { return hn::Max(low.v, x.v); }
KILN_INLINE Floats at_most(Floats x, Floats high) { return hn::Min(high.v, x.v); }
#else
KILN_INLINE Floats at_least(Floats x, Floats low) { return where(x < low, low, x); }
KILN_INLINE Floats at_most(Floats x, Floats high) { return where(x > high, high, x); }
#endif
KILN_INLINE Floats greater(Floats x, Floats z) { return where(are_equal(z, z), at_least(x, z), z); }
KILN_INLINE float greatest(Floats x) {
  if (!hn::AllTrue(of_floats, are_equal(x, x))) return __builtin_nanf("");
  // Highway's portable vectors would give the lowest finite float.
  if (hn::AllTrue(of_floats, are_equal(x, -__builtin_inff()))) return -__builtin_inff();
  return hn::GetLane(hn::MaxOfLanes(of_floats, x.v));
}

// `x` in the first `count` lanes, and `rest` in any others.
KILN_INLINE Floats first_lanes(int64_t count, Floats x, Floats rest = {}) {
  return count >= lanes ? x : where(hn::FirstN(of_floats, count), x, rest);
}

// Only AVX2 and AVX-512 have masked loads and stores that leave the other lanes' memory alone.
constexpr bool has_masked_moves = lanes >= 8;

// Load and store min(count, lanes) floats. A load fills the other lanes with zeros.
KILN_INLINE Floats load(const float* source, int64_t count = lanes) {
  if (count >= lanes) return hn::LoadU(of_floats, source);
  if (has_masked_moves) return hn::MaskedLoad(hn::FirstN(of_floats, count), of_floats, source);
  float some[lanes]{};
  for (int64_t i = 0; i < count; ++i) some[i] = source[i];
  return hn::LoadU(of_floats, some);
}

KILN_INLINE void store(float* target, Floats value, int64_t count = lanes) {
  if (count >= lanes) return hn::StoreU(value.v, of_floats, target);
  if (has_masked_moves) {
    return hn::BlendedStore(value.v, hn::FirstN(of_floats, count), of_floats, target);
  }
  float all[lanes];
  hn::StoreU(value.v, of_floats, all);
  for (int64_t i = 0; i < count; ++i) target[i] = all[i];
}

// Calls `visit(start, lanes used)` for each full vector of `count` items, then for the remainder.
template <class Visit>
KILN_INLINE void each_vector(int64_t count, Visit visit) {
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes) visit(i, int64_t{lanes});
  if (i < count) visit(i, count - i);
}

}  // namespace
}  // namespace kiln::runtime
