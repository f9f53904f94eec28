// A linear map whose weights are packed once. Many rows go through libxsmm, and one through Kiln's
// own kernel, which fuses what follows and passes over zeros.
#pragma once

#include <span>

#include "runtime/engine.h"
#include "runtime/weight_store.h"

namespace kiln::runtime {

class Matrix {
 public:
  struct Options {
    Precision precision = Precision::float32;
    Activation activation;
    bool expects_zeros = false;
    int64_t y_stride = 0;  // between rows of the result, if they are not side by side
  };

  // `weights` are outputs x inputs, and there is a bias for each output. The store must outlast it.
  Matrix(std::span<const float> weights, std::span<const float> bias, Options options,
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

  void multiply(const Operands& operands) const {
    if (operands.rows > 1) return multiply_rows(operands);
    kernels_.row_product(panels_, operands.x, operands.addend, activation_, operands.backwards,
                         operands.y);
  }

  int64_t scratch_floats() const;
  int64_t bytes() const { return bytes_; }

 private:
  struct Tile {
    int64_t rows;
    Product whole, last;  // for a whole panel, and for the last
  };

  void multiply_rows(Operands operands) const;
  void multiply_tile(const Tile& tile, const Operands& operands) const;

  const Kernels& kernels_ = kernels();
  Panels panels_{};
  Activation activation_;
  int64_t y_stride_;
  int64_t bytes_ = 0;
  std::vector<Tile> tiles_;  // the most rows first
};

}  // namespace kiln::runtime
