#include "ops/convolution_layout.h"

#include <c10/util/strides.h>

namespace kiln::ops {
namespace {

bool is_faulty_channels_last(const Tensor& weight, at::IntArrayRef stride, int64_t groups) {
  const auto [fewer, more] = std::minmax({weight.size(0) / groups, weight.size(1)});
  // With AVX-512, one channel gives garbage if the output is narrow. A depthwise convolution has
  // kernels of its own.
  if (fewer == 1 && (groups == 1 || more > 1)) return true;
  // The gradient of a strided kernel of size 1 overruns a buffer if the channels fill no vector.
  constexpr int64_t channels_in_vector = 16;
  return fewer < channels_in_vector && c10::multiply_integers(weight.sizes().slice(2)) == 1 &&
         std::ranges::any_of(stride, [](int64_t step) { return step > 1; });
}

// `contiguous` is not enough. It ignores the stride of a dimension of size 1, from which ATen still
// infers that the channels come last.
Tensor with_standard_strides(const Tensor& tensor) {
  if (tensor.strides() == at::IntArrayRef(c10::contiguous_strides(tensor.sizes()))) return tensor;
  return tensor.contiguous().view(-1).view(tensor.sizes());
}

}  // namespace

void avoid_faulty_convolution(Tensor& input, Tensor& weight, at::IntArrayRef stride,
                              int64_t groups) {
  // Arguments that make no convolution are left for ATen to report.
  if (!input.is_cpu() || input.is_sparse() || weight.is_sparse() || weight.dim() < 3 ||
      groups < 1) {
    return;
  }
  if (!is_faulty_channels_last(weight, stride, groups)) return;
  input = with_standard_strides(input);
  weight = with_standard_strides(weight);
}

}  // namespace kiln::ops
