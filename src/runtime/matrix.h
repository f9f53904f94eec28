// A linear map over packed weights. Kiln's own kernels fuse what follows the product, and pass over
// zeros. libxsmm takes many rows at a time, at the widths that suit it better.
#pragma once

#include "runtime/engine.h"
#include "runtime/packing.h"

namespace kiln::runtime {

class Matrix {
 public:
  struct Options {
    Activation activation;
    bool expects_zeros = false;
    int64_t y_stride = 0;  // between rows of the result, if they are not side by side
  };

  // There is a bias for each output. The store must outlast it.
  Matrix(const PackedWeights& weights, std::span<const float> bias, Options options,
         WeightStore& store);

  struct Operands {
    const float* x;
    int64_t rows;
    float* y;
    float* scratch;
    const float* addend = nullptr;  // added before the activation
    int64_t addend_stride = 0;
    bool backwards = false;
  };

  void multiply(const Operands& given) const {
    Rows rows{given.x,      given.rows,          given.y,       y_stride_,
              given.addend, given.addend_stride, given.scratch, given.backwards};
    if (rows.count >= least_in_tile) multiply_tiles(rows);
    if (rows.count > 0) multiplier_.multiply(panels_, activation_, rows);
  }

  int64_t inputs() const { return panels_.in; }
  int64_t scratch_floats() const;
  const char* engine() const { return tiles_.empty() ? multiplier_.name : "libxsmm"; }

 private:
  static constexpr int least_in_tile = 16;

  struct Tile {
    int64_t rows;
    Product whole, last;  // for a whole panel, and for the last
  };

  // Leaves the rows that fill no tile.
  void multiply_tiles(Rows& rows) const;
  void multiply_tile(const Tile& tile, const Rows& rows) const;

  Multiplier multiplier_;
  Panels panels_;
  Activation activation_;
  int64_t y_stride_;
  std::vector<Tile> tiles_;  // the most rows first
};

}  // namespace kiln::runtime
