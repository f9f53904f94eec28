// Dropout for training. See kernels.h.
#pragma once

#include "kernels/lanes.h"

namespace kiln::runtime {
namespace {

// The random numbers are the same on every processor. The hash is MurmurHash3's finaliser.
KILN_KERNEL void relu_and_drop(const float* x, int64_t count, float p, uint64_t seed, float* y) {
  constexpr int32_t draws = 1 << 24;
  const auto least_kept = static_cast<int32_t>(p * draws);
  const auto start = static_cast<uint32_t>(seed), stride = static_cast<uint32_t>(seed >> 32) | 1;
  const float scale = 1 / (1 - p);
  const hn::ScalableTag<uint32_t> of_words;
  each_vector(count, [&](int64_t i, int64_t n) {
    const auto mixed = [&](auto words, uint32_t factor) {
      return hn::Mul(words, hn::Set(of_words, factor));
    };
    auto words = hn::Add(mixed(hn::Iota(of_words, static_cast<uint32_t>(i)), stride),
                         hn::Set(of_words, start));
    words = mixed(hn::Xor(words, hn::ShiftRight<16>(words)), 0x85ebca6b);
    words = mixed(hn::Xor(words, hn::ShiftRight<13>(words)), 0xc2b2ae35);
    const Floats draw = hn::ConvertTo(of_floats, hn::BitCast(of_ints, hn::ShiftRight<8>(words)));
    store(y + i,
          at_least(load(x + i, n), 0) * where(draw < static_cast<float>(least_kept), 0, scale), n);
  });
}

KILN_KERNEL void pass_where_positive(const float* gate, const float* x, int64_t count, float factor,
                                     float* y) {
  each_vector(count, [&](int64_t i, int64_t n) {
    store(y + i, where(load(gate + i, n) <= 0, 0, load(x + i, n) * factor), n);
  });
}

}  // namespace
}  // namespace kiln::runtime
