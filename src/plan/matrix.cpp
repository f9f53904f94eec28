#include "plan/matrix.h"

#include "base/error.h"
#include "tensor/layout.h"
#include "tensor/quantized.h"

namespace kiln::plan {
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

Tensor padded_to(int64_t block, const Tensor& values) {
  return at::constant_pad_nd(values, {0, (block - values.numel() % block) % block}).contiguous();
}

}  // namespace

Tensor frozen(const Tensor& tensor) {
  return tensor.detach().to(at::kCPU, at::kFloat, false, /*copy=*/true).contiguous();
}

Matrix::Matrix(const Tensor& weight, const Tensor& bias, Options options, WeightStore& store)
    : activation_(options.activation),
      y_stride_(options.y_stride > 0 ? options.y_stride : weight.size(0)),
      weights_(frozen(weight)) {
  const int64_t out = weight.size(0);
  const int64_t in = weight.size(1);
  const int64_t block = block_for(out);
  const Precision precision = block == 1 ? Precision::float32 : options.precision;
  // Zero times an infinity or a null is not zero.
  const bool skips = options.expects_zeros && in >= 32 && in <= most_skipped && out >= 32 &&
                     weights_.isfinite().all().item<bool>();
  if (precision == Precision::bfloat16) weights_ = weights_.to(at::kBFloat16);
  if (precision == Precision::int8) {
    const tensor::Quantized narrow = tensor::quantized(weights_, at::kChar, 0);
    weights_ = narrow.values;
    scale_ = padded_to(block, frozen(narrow.scale).flatten());
  }
  if (block > 1) weights_ = tensor::packed(weights_, "KC", text("KC", block, "k"));
  weights_ = store.keep(weights_);
  bias_ = padded_to(block, bias.defined() ? frozen(bias) : at::zeros({out}, at::kFloat));
  panels_ = {weights_.const_data_ptr(),
             scale_.defined() ? scale_.const_data_ptr<float>() : nullptr,
             bias_.const_data_ptr<float>(),
             in,
             out,
             block,
             precision,
             skips};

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

}  // namespace kiln::plan
