// Quantised int8 and bfloat16 arithmetic for the loops of products.h. Each row of x is quantised
// just before it is multiplied, and the accumulators are int32 or float.
//
// The four dot-product instructions are called as intrinsics, since Highway uses them only in
// targets that need much newer processors. Without them, wider instructions give the same products.
#pragma once

#include "kernels/products.h"

namespace kiln::runtime {
namespace {

// Broadcasts the 32 bits of inputs that one line of weights multiplies.
KILN_INLINE IntVector broadcast_word(const void* inputs) {
  int32_t word = 0;
  __builtin_memcpy(&word, inputs, sizeof word);
  return hn::Set(of_ints, word);
}

template <class Item>
KILN_INLINE IntVector load_words(const Item* items) {
  return hn::BitCast(of_ints, hn::LoadU(hn::ScalableTag<Item>(), items));
}

// Writes each lane as an Item, which it must fit.
template <class Item>
KILN_INLINE void store_narrowed(IntVector values, Item* items) {
  const hn::Rebind<Item, hn::ScalableTag<int32_t>> of_items;
  hn::StoreU(hn::DemoteTo(of_items, values), of_items, items);
}

#if defined(__AVX512VNNI__)
struct Int8Instructions {
  // VNNI takes x unsigned, so `offset` is added to x, and `finished` subtracts its effect.
  using Input = uint8_t;
  static constexpr int depth = 4, offset = 128;

  KILN_INLINE static IntVector load(const int8_t* weights) { return load_words(weights); }
  KILN_INLINE static IntVector add(IntVector x, IntVector weights, IntVector sum) {
    return {_mm512_dpbusd_epi32(sum.raw, x.raw, weights.raw)};
  }
};
#elif defined(__ARM_FEATURE_DOTPROD)
struct Int8Instructions {
  using Input = int8_t;
  static constexpr int depth = 4, offset = 0;

  KILN_INLINE static IntVector load(const int8_t* weights) { return load_words(weights); }
  KILN_INLINE static IntVector add(IntVector x, IntVector weights, IntVector sum) {
    return IntVector(
        vdotq_s32(sum.raw, vreinterpretq_s8_s32(x.raw), vreinterpretq_s8_s32(weights.raw)));
  }
};
#else
// Pairs of int16, which x86 multiplies and adds in one instruction.
struct Int8Instructions {
  using Input = int16_t;
  static constexpr int depth = 2, offset = 0;
  static constexpr hn::ScalableTag<int16_t> of_shorts{};

  KILN_INLINE static auto load(const int8_t* weights) {
    const hn::Rebind<int8_t, hn::ScalableTag<int16_t>> of_bytes;
    return hn::PromoteTo(of_shorts, hn::LoadU(of_bytes, weights));
  }
  template <class Shorts>
  KILN_INLINE static IntVector add(IntVector x, Shorts weights, IntVector sum) {
    IntVector rest = hn::Zero(of_ints);
    const IntVector some = hn::ReorderWidenMulAccumulate(of_ints, hn::BitCast(of_shorts, x),
                                                         weights, hn::Zero(of_ints), rest);
    return hn::Add(sum, hn::RearrangeToOddPlusEven(some, rest));
  }
};
#endif

// Dynamic quantisation: each row of x has its own scale, which maps its largest magnitude to 127.
struct Int8Arithmetic : Int8Instructions {
  using Weight = int8_t;

  KILN_INLINE static IntVector zero() { return hn::Zero(of_ints); }
  KILN_INLINE static IntVector broadcast(const Input* x) { return broadcast_word(x); }

  // The scale is kept just before the row. It is NaN if the row has a null or an infinity.
  KILN_INLINE static void narrow(const float* x, int64_t count, Input* narrowed) {
    FloatVector largest = hn::Set(of_floats, 1e-30F);
    Floats flaws;  // x * 0 is zero unless x is null or infinite
    each_vector(count, [&](int64_t i, int64_t n) {
      const Floats values = runtime::load(x + i, n);
      largest = hn::Max(largest, magnitude(values).v);
      flaws += values * 0;
    });
    const Floats peak = hn::MaxOfLanes(of_floats, largest);
    const Floats factor = 127 / peak;
    each_vector(count, [&](int64_t i, int64_t n) {
      const IntVector whole = hn::NearestInt((runtime::load(x + i, n) * factor).v);
      store_narrowed(hn::Add(whole, hn::Set(of_ints, offset)), narrowed + i);
    });
    const float scale = hn::GetLane(peak.v) / 127 + total(flaws);
    __builtin_memcpy(narrowed - sizeof scale / sizeof(Input), &scale, sizeof scale);
  }

  KILN_INLINE static Floats finished(IntVector sum, const Panels& panels, int64_t at,
                                     const Input* row) {
    if (offset != 0) {
      sum = hn::Sub(sum, hn::Mul(hn::LoadU(of_ints, panels.totals + at), hn::Set(of_ints, offset)));
    }
    const Floats scale =
        hn::BitCast(of_floats, broadcast_word(row - sizeof(float) / sizeof(Input)));
    return hn::ConvertTo(of_floats, sum) * (scale * runtime::load(panels.scale + at));
  }
};

// Rounds to nearest, ties to even.
KILN_INLINE Floats rounded_to_bfloat16(Floats x) {
  const hn::ScalableTag<uint32_t> of_bits;
  const auto bits = hn::BitCast(of_bits, x.v);
  const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(of_bits, 1));
  const auto raised = hn::Add(bits, hn::Add(odd, hn::Set(of_bits, 0x7fff)));
  const Floats rounded = hn::BitCast(of_floats, hn::And(raised, hn::Set(of_bits, 0xffff0000)));
  return where(are_equal(x, x), rounded, __builtin_nanf(""));
}

#if defined(__AVX512BF16__) || defined(__ARM_FEATURE_BF16_VECTOR_ARITHMETIC)
struct Bfloat16Arithmetic {
  using Weight = uint16_t;
  using Input = uint16_t;
  static constexpr int depth = 2;

  KILN_INLINE static FloatVector zero() { return hn::Zero(of_floats); }
  KILN_INLINE static IntVector load(const Weight* weights) { return load_words(weights); }
  KILN_INLINE static IntVector broadcast(const Input* x) { return broadcast_word(x); }
  KILN_INLINE static FloatVector add(IntVector x, IntVector weights, FloatVector sum) {
#if defined(__AVX512BF16__)
    return {_mm512_dpbf16_ps(sum.raw, __builtin_bit_cast(__m512bh, x.raw),
                             __builtin_bit_cast(__m512bh, weights.raw))};
#else
    return FloatVector(
        vbfdotq_f32(sum.raw, vreinterpretq_bf16_s32(x.raw), vreinterpretq_bf16_s32(weights.raw)));
#endif
  }
  KILN_INLINE static void narrow(const float* x, int64_t count, Input* narrowed) {
    each_vector(count, [&](int64_t i, int64_t n) {
      const Floats rounded = rounded_to_bfloat16(runtime::load(x + i, n));
      const auto bits = hn::ShiftRight<16>(hn::BitCast(hn::ScalableTag<uint32_t>(), rounded.v));
      store_narrowed(hn::BitCast(of_ints, bits), narrowed + i);
    });
  }
  KILN_INLINE static Floats finished(Floats sum, const Panels&, int64_t, const Input*) {
    return sum;
  }
};
#else
struct Bfloat16Arithmetic : FloatArithmetic<uint16_t> {
  KILN_INLINE static void narrow(const float* x, int64_t count, Input* narrowed) {
    each_vector(count, [&](int64_t i, int64_t n) {
      store(narrowed + i, rounded_to_bfloat16(runtime::load(x + i, n)));
    });
  }
};
#endif

template <class Arithmetic>
void multiply_narrowed(const Panels& panels, const Activation& activation, const Rows& rows) {
  // A row is padded to whole vectors, and has room before it.
  constexpr int64_t margin = 16;
  const int64_t stride = (panels.in + 15) / 16 * 16 + margin;
  auto* narrowed = reinterpret_cast<typename Arithmetic::Input*>(rows.scratch) + margin;
  for (int64_t first = 0; first < rows.count; first += rows_at_once) {
    const Rows some = rows_from(rows, panels, first, HWY_MIN(rows_at_once, rows.count - first));
    for (int64_t row = 0; row < some.count; ++row) {
      Arithmetic::narrow(some.x + row * panels.in, panels.in, narrowed + row * stride);
    }
    multiply_inputs<Arithmetic>(panels, activation, {narrowed, stride}, some);
  }
}

template <class Arithmetic>
constexpr Multiplier narrow_multiplier(const char* name) {
  return {name, Arithmetic::depth, rows_at_once, multiply_narrowed<Arithmetic>};
}

}  // namespace
}  // namespace kiln::runtime
