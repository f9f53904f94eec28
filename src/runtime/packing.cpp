#include "runtime/packing.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "base/error.h"

namespace kiln::runtime {
namespace {

// The widest block that wastes little on padding. A few outputs are cheaper as dot products.
int64_t block_for(int64_t outputs) {
  if (outputs <= 2) return 1;
  const auto padded = [&](int64_t block) { return (outputs + block - 1) / block * block; };
  for (const int64_t block : {64, 32}) {
    if (padded(block) * 8 <= padded(16) * 9) return block;
  }
  return 16;
}

// Rounds to nearest, ties to even.
uint16_t as_bfloat16(float number) {
  if (std::isnan(number)) return 0x7fc0;
  const auto bits = std::bit_cast<uint32_t>(number);
  return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// The scale that maps an output's largest weight to 127.
float int8_scale(std::span<const float> weights) {
  float largest = 0;
  for (const float weight : weights) largest = std::max(largest, std::abs(weight));
  return largest == 0 ? 1 : std::max(largest / 127, std::numeric_limits<float>::min());
}

// With few inputs, quantising them would cost accuracy, and more time than it saves.
bool suits_narrow_arithmetic(int64_t inputs, int64_t block) {
  return block > 1 && inputs >= 16 && inputs <= most_int8_inputs;
}

int64_t padded_inputs(const PackedWeights& packed) {
  const int64_t depth = packed.multiplier->depth;
  return (packed.panels.in + depth - 1) / depth * depth;
}

// Visits the weights in outputs x inputs order, with each one's output and packed offset.
template <class Visit>
void each_position(const PackedWeights& packed, Visit visit) {
  const int64_t block = packed.panels.block, depth = packed.multiplier->depth;
  for (int64_t output = 0; output < packed.panels.out; ++output) {
    const int64_t column = output / block * block * padded_inputs(packed) + output % block * depth;
    for (int64_t input = 0; input < packed.panels.in; ++input) {
      visit(output, column + input / depth * depth * block + input % depth);
    }
  }
}

// `narrow` is given a weight and its output.
template <class Weight, class Narrow>
void lay_out(std::span<const float> weights, PackedWeights& packed, WeightStore& store,
             Narrow narrow) {
  const int64_t block = packed.panels.block;
  const auto all =
      store.zeros<Weight>((packed.panels.out + block - 1) / block * block * padded_inputs(packed));
  const float* next = weights.data();
  each_position(packed,
                [&](int64_t output, int64_t position) { all[position] = narrow(*next++, output); });
  packed.panels.weights = all.data();
  packed.bytes = std::as_bytes(all);
}

void lay_out_int8(std::span<const float> weights, PackedWeights& packed, WeightStore& store) {
  if (!packed.are_finite) fail("int8 needs finite weights, and one is a null or an infinity");
  Panels& panels = packed.panels;
  const int64_t padded = (panels.out + panels.block - 1) / panels.block * panels.block;
  const std::span<float> scales = store.zeros<float>(padded);
  const std::span<uint32_t> totals = store.zeros<uint32_t>(padded);  // they may wrap
  for (int64_t i = 0; i < panels.out; ++i) {
    scales[i] = int8_scale(weights.subspan(i * panels.in, panels.in));
  }
  lay_out<int8_t>(weights, packed, store, [&](float weight, int64_t output) {
    const float whole = std::clamp(std::rint(weight / scales[output]), -127.F, 127.F);
    totals[output] += static_cast<int32_t>(whole);
    return static_cast<int8_t>(whole);
  });
  panels.scale = scales.data();
  panels.totals = reinterpret_cast<const int32_t*>(totals.data());
}

}  // namespace

PackedWeights pack_weights(std::span<const float> weights, int64_t outputs, Precisions precisions,
                           WeightStore& store) {
  const int64_t inputs = std::ssize(weights) / outputs;
  const int64_t block = block_for(outputs);
  PackedWeights packed{
      .panels = {.in = inputs,
                 .out = outputs,
                 .block = block,
                 .precision = block == 1 ? Precision::float32 : precisions.weights},
      .multiplier = &kernels().floats,
      .are_finite = std::ranges::all_of(weights, [](float each) { return std::isfinite(each); })};
  Precision& precision = packed.panels.precision;
  if (precisions.arithmetic != Precision::float32 && suits_narrow_arithmetic(inputs, block)) {
    precision = precisions.arithmetic;
    packed.multiplier = precision == Precision::int8 ? &kernels().int8 : &kernels().bfloat16;
  }
  if (precision == Precision::float32) {
    lay_out<float>(weights, packed, store, [](float weight, int64_t) { return weight; });
  } else if (precision == Precision::bfloat16) {
    lay_out<uint16_t>(weights, packed, store,
                      [](float weight, int64_t) { return as_bfloat16(weight); });
  } else {
    lay_out_int8(weights, packed, store);
  }
  return packed;
}

// An int8 output's largest weight is 127 times its scale, rounded. No other float is nearer to that
// product, so dividing it by 127 gives the same scale again.
void unpack_weights(const PackedWeights& packed, std::vector<float>& appended_to) {
  const Panels& panels = packed.panels;
  each_position(packed, [&](int64_t output, int64_t position) {
    if (panels.precision == Precision::float32) {
      appended_to.push_back(static_cast<const float*>(panels.weights)[position]);
    } else if (panels.precision == Precision::bfloat16) {
      const uint32_t bits = static_cast<const uint16_t*>(panels.weights)[position];
      appended_to.push_back(std::bit_cast<float>(bits << 16));
    } else {
      const auto whole = static_cast<float>(static_cast<const int8_t*>(panels.weights)[position]);
      appended_to.push_back(whole * panels.scale[output]);
    }
  });
}

}  // namespace kiln::runtime
