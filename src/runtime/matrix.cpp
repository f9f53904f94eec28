#include "runtime/matrix.h"

#include <algorithm>

namespace kiln::runtime {

Matrix::Matrix(const PackedWeights& weights, std::span<const float> bias, Options options,
               WeightStore& store)
    : multiplier_(*weights.multiplier),
      panels_(weights.panels),
      activation_(options.activation),
      y_stride_(options.y_stride > 0 ? options.y_stride : std::ssize(bias)) {
  const int64_t in = panels_.in, out = panels_.out, block = panels_.block;
  const bool is_in_floats = weights.multiplier == &kernels().floats;
  // Zero times an infinity or NaN is not zero, so only finite weights allow skipping zeros.
  panels_.skips_zeros =
      options.expects_zeros && in >= 32 && in <= most_skipped && out >= 32 && weights.are_finite;
  const std::span<float> padded_bias = store.zeros<float>((out + block - 1) / block * block);
  std::ranges::copy(bias, padded_bias.begin());
  panels_.bias = padded_bias.data();

  // libxsmm is faster only where the outputs leave part of Kiln's own tile empty.
  if (block == 1 || !is_in_floats || out % kernels().tile_width == 0) return;
  for (const int rows : {64, least_in_tile}) {
    const auto of_width = [&](int64_t width) {
      return Product({.m = static_cast<int>(width),
                      .n = rows,
                      .k = static_cast<int>(in),
                      .lda = static_cast<int>(block),
                      .ldb = static_cast<int>(in),
                      .ldc = static_cast<int>(y_stride_)});
    };
    const Tile tile{rows, of_width(std::min(block, out)), of_width((out - 1) % block + 1)};
    if (tile.whole.is_jitted() && tile.last.is_jitted()) tiles_.push_back(tile);
  }
}

int64_t Matrix::scratch_floats() const {
  const bool widens = !tiles_.empty() && panels_.precision != Precision::float32;
  const int64_t floats =
      panels_.in * (widens ? panels_.block : 0) + multiplier_.scratch_rows * (panels_.in + 32);
  return (floats + 15) / 16 * 16;
}

void Matrix::multiply_tile(const Tile& tile, const Rows& rows) const {
  const int64_t block = panels_.block;
  for (int64_t first = 0; first < panels_.out; first += block) {
    const float* panel = rows.scratch;
    if (panels_.precision == Precision::float32) {
      panel = static_cast<const float*>(panels_.weights) + first * panels_.in;
    } else {
      kernels().widen(panels_, first / block, rows.scratch);
    }
    const int64_t width = std::min(block, panels_.out - first);
    (width == block ? tile.whole : tile.last)(panel, rows.x, rows.y + first);
    kernels().finish_rows(rows.y + first, y_stride_, tile.rows, width, panels_.bias + first,
                          rows.addend ? rows.addend + first : nullptr, rows.addend_stride,
                          activation_);
  }
}

void Matrix::multiply_tiles(Rows& rows) const {
  for (const Tile& tile : tiles_) {
    for (; rows.count >= tile.rows; rows.count -= tile.rows) {
      multiply_tile(tile, rows);
      rows.x += tile.rows * panels_.in;
      rows.y += tile.rows * y_stride_;
      if (rows.addend) rows.addend += tile.rows * rows.addend_stride;
    }
  }
}

}  // namespace kiln::runtime
