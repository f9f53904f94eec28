// A linear layer over packed weights. Kiln's own kernels fuse the bias and activation, and can skip
// zero inputs. libxsmm takes large batches, at the output widths where it is faster.
#pragma once

#include "runtime/engine.h"
#include "runtime/packing.h"

namespace kiln::runtime {

class Matrix {
 public:
  struct Options {
    Activation activation;
    bool expects_zeros = false;
    int64_t y_stride = 0;  // between rows of the result; 0 if they are contiguous
  };

  // `bias` has an item for each output. `store` must outlive the Matrix.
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
    Product whole, last;  // for a full panel, and for the last, which may be narrower
  };

  // Multiplies as many rows as fill libxsmm's tiles, and advances `rows` to the remainder.
  void multiply_tiles(Rows& rows) const;
  void multiply_tile(const Tile& tile, const Rows& rows) const;

  Multiplier multiplier_;
  Panels panels_;
  Activation activation_;
  int64_t y_stride_;
  std::vector<Tile> tiles_;  // the most rows first
};

}  // namespace kiln::runtime
