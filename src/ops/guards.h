// Checks that several topics of the op table share.
#pragma once

#include "ops/kernel.h"

namespace kiln::ops {

// oneDNN's transposed convolution, which is also the gradient of a plain one, crashes at 65,536.
inline constexpr int64_t largest_convolution_stride = 4096;

// The number of items, with an empty dimension counted as one: reducing it away leaves the rest.
double extent(at::IntArrayRef sizes);

// An expanded tensor can describe far more items than it holds, and an operator would visit them
// all.
void check_operand_fits(const Tensor& operand, std::string_view name);
// Refuses a result of this many items, of the type and on the device of `like`, if it cannot fit.
void check_result_fits(double items, const Tensor& like);
// The same for the result of broadcasting all tensors among the arguments.
void check_broadcast_fits(Stack& stack);
// The same for a product of matrices, or of batches of them.
void check_product_fits(const Tensor& x, const Tensor& y);

// LAPACK's iterations may not end, or may leave their arrays, on a NaN or an infinity.
void check_finite(const Tensor& tensor, std::string_view name);

// Gives the first two arguments one type, for an operator that does not promote them itself.
void promote_operands(Stack& stack);

// What every elementwise operator needs.
void prepare_elementwise(Stack& stack);
// Arithmetic on bytes wraps around, but a comparison must not take 256 for 0.
void prepare_comparison(Stack& stack);

}  // namespace kiln::ops
