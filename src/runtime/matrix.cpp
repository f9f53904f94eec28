#include "runtime/matrix.h"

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

// Rounds to the nearest, and halves to even.
uint16_t as_bfloat16(float number) {
  if (std::isnan(number)) return 0x7fc0;
  const auto bits = std::bit_cast<uint32_t>(number);
  return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// Takes each output's largest weight to 127.
float int8_scale(std::span<const float> weights) {
  float largest = 0;
  for (const float weight : weights) largest = std::max(largest, std::abs(weight));
  return largest == 0 ? 1 : std::max(largest / 127, std::numeric_limits<float>::min());
}

// Lays weights out as Panels describes. `narrow` is given a weight and its output.
template <class Weight, class Narrow>
std::span<const Weight> packed(std::span<const float> weights, const Panels& panels,
                               WeightStore& store, Narrow narrow) {
  const int64_t block = panels.block;
  const auto all = store.zeros<Weight>((panels.out + block - 1) / block * block * panels.in);
  for (int64_t output = 0; output < panels.out; ++output) {
    Weight* column = all.data() + output / block * block * panels.in + output % block;
    for (int64_t input = 0; input < panels.in; ++input) {
      column[input * block] = narrow(weights[output * panels.in + input], output);
    }
  }
  return all;
}

}  // namespace

Matrix::Matrix(std::span<const float> weights, std::span<const float> bias, Options options,
               WeightStore& store)
    : activation_(options.activation),
      y_stride_(options.y_stride > 0 ? options.y_stride : std::ssize(bias)) {
  const int64_t out = std::ssize(bias);
  const int64_t in = std::ssize(weights) / out;
  const int64_t block = block_for(out);
  const Precision precision = block == 1 ? Precision::float32 : options.precision;
  const bool are_finite =
      std::ranges::all_of(weights, [](float weight) { return std::isfinite(weight); });
  // Zero times an infinity or a null is not zero.
  const bool skips =
      options.expects_zeros && in >= 32 && in <= most_skipped && out >= 32 && are_finite;
  const int64_t padded = (out + block - 1) / block * block;
  const std::span<float> padded_bias = store.zeros<float>(padded);
  std::ranges::copy(bias, padded_bias.begin());
  panels_ = {nullptr, nullptr, padded_bias.data(), in, out, block, precision, skips};

  const auto keep = [&](auto all) {
    panels_.weights = all.data();
    bytes_ = static_cast<int64_t>(all.size_bytes());
  };
  if (precision == Precision::float32) {
    keep(packed<float>(weights, panels_, store, [](float weight, int64_t) { return weight; }));
  } else if (precision == Precision::bfloat16) {
    keep(packed<uint16_t>(weights, panels_, store,
                          [](float weight, int64_t) { return as_bfloat16(weight); }));
  } else {
    if (!are_finite) fail("int8 needs finite weights, and one is a null or an infinity");
    const std::span<float> scales = store.zeros<float>(padded);
    for (int64_t i = 0; i < out; ++i) scales[i] = int8_scale(weights.subspan(i * in, in));
    panels_.scale = scales.data();
    keep(packed<int8_t>(weights, panels_, store, [&](float weight, int64_t output) {
      return static_cast<int8_t>(std::clamp(std::rint(weight / scales[output]), -127.F, 127.F));
    }));
  }

  if (block == 1 || !uses_libxsmm()) return;
  for (const int rows : {64, 16, 4, 2}) {
    // A narrow panel is widened for each tile, which a few rows do not repay.
    if (rows < 16 && precision != Precision::float32) break;
    const auto of_width = [&](int64_t width) {
      return Product({.m = static_cast<int>(width),
                      .n = rows,
                      .k = static_cast<int>(in),
                      .lda = static_cast<int>(block),
                      .ldb = static_cast<int>(in),
                      .ldc = static_cast<int>(y_stride_)});
    };
    tiles_.push_back({rows, of_width(std::min(block, out)), of_width((out - 1) % block + 1)});
  }
}

int64_t Matrix::scratch_floats() const {
  return panels_.precision == Precision::float32 ? 0 : panels_.in * panels_.block;
}

void Matrix::multiply_tile(const Tile& tile, const Operands& operands) const {
  const int64_t block = panels_.block;
  for (int64_t first = 0; first < panels_.out; first += block) {
    const float* panel = operands.scratch;
    if (panels_.precision == Precision::float32) {
      panel = static_cast<const float*>(panels_.weights) + first * panels_.in;
    } else {
      kernels_.widen(panels_, first / block, operands.scratch);
    }
    const int64_t width = std::min(block, panels_.out - first);
    (width == block ? tile.whole : tile.last)(panel, operands.x, operands.y + first);
    kernels_.finish_rows(operands.y + first, y_stride_, tile.rows, width, panels_.bias + first,
                         operands.addend ? operands.addend + first : nullptr,
                         operands.addend_stride, activation_);
  }
}

void Matrix::multiply_rows(Operands operands) const {
  const auto advance = [&](int64_t rows) {
    operands.rows -= rows;
    operands.x += rows * panels_.in;
    operands.y += rows * y_stride_;
    if (operands.addend) operands.addend += rows * operands.addend_stride;
  };
  for (const Tile& tile : tiles_) {
    for (; operands.rows >= tile.rows; advance(tile.rows)) multiply_tile(tile, operands);
  }
  for (; operands.rows > 0; advance(1)) {
    kernels_.row_product(panels_, operands.x, operands.addend, activation_, operands.rows % 2 == 0,
                         operands.y);
  }
}

}  // namespace kiln::runtime
