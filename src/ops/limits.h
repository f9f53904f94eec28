// Checks of sizes and indices that the guards are built from. C++ code that calls no single ATen
// operator uses them directly.
#pragma once

#include "ops/schema.h"

namespace kiln::ops {

// The most for a window, step or margin. ATen multiplies these together without looking for
// overflow, and some kernels loop over them whatever the size of the input.
inline constexpr int64_t largest_window = int64_t{1} << 24;

// oneDNN's transposed convolution, which is also the gradient of a plain one, crashes at 65,536.
inline constexpr int64_t largest_convolution_stride = 4096;

// The number of items, in floating point so that it cannot overflow.
double element_count(at::IntArrayRef sizes);

// The number of items, with an empty dimension counted as one: reducing it away leaves the rest.
double extent(at::IntArrayRef sizes);

// An expanded tensor can describe far more items than it holds, and an operator would visit them
// all.
void check_operand_fits(const Tensor& operand, std::string_view name);
// Refuses a result of this many items, of the type and on the device of `like`, if it cannot fit.
void check_result_fits(double items, const Tensor& like);
// The same for the result of broadcasting all tensors among the arguments.
void check_broadcast_fits(const Stack& stack);
// The same for a product of matrices, or of batches of them.
void check_product_fits(const Tensor& x, const Tensor& y);

// Fails unless least <= index < end for every index that is not `ignored`. Out of range, some
// kernels read stray memory, and on a GPU they leave the device unusable.
void check_index_range(const Tensor& indices, int64_t least, int64_t end, std::string_view name,
                       std::optional<int64_t> ignored = {});

// The same check, which may be deferred: so only the indices that it returns are safe to use.
[[nodiscard]] Tensor indices_in_range(const Tensor& indices, int64_t least, int64_t end,
                                      std::string_view name, std::optional<int64_t> ignored = {});

}  // namespace kiln::ops
