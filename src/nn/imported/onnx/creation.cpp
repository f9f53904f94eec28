// ONNX's operators that make tensors from sizes, and those that only pass values on.
#include "nn/imported/onnx/operators.h"
#include "nn/layers/common.h"
#include "tensor/memory.h"

namespace kiln::nn::imported {
namespace {

Kernel shape_of(OnnxNode& node) {
  const int64_t start = node.integer("start", 0), end = node.integer("end", INT64_MAX);
  return [=](const Frame& in) {
    const at::IntArrayRef sizes = in.value(0).toTensor().sizes();
    const auto rank = std::ssize(sizes);
    const auto within = [&](int64_t at) {
      return std::clamp<int64_t>(at < 0 ? at + rank : at, 0, rank);
    };
    const int64_t first = within(start), count = std::max<int64_t>(within(end) - first, 0);
    return long_tensor(sizes.slice(first, count).vec(), at::kCPU);
  };
}

Tensor size_of(const Frame& in) {
  return at::scalar_tensor(in.value(0).toTensor().numel(), at::kLong);
}

// The reader turns the attribute `value` into a second input.
Tensor constant_of_shape(const Frame& in) {
  const Longs sizes = in.integers(0);
  const auto type = in.has(1) ? in[1].scalar_type() : in.settings().type_for(at::kFloat);
  tensor::check_dense_fits(sizes, type);
  return at::full(sizes, in.has(1) ? in.scalar(1) : 0, at::dtype(type).device(in.device()));
}

Kernel range(OnnxNode& node) {
  node.only("stash_type", 1);
  return [](const Frame& in) {
    const at::Scalar start = in.scalar(0), step = in.scalar(2);
    const double count = std::ceil((in.scalar(1).toDouble() - start.toDouble()) / step.toDouble());
    if (!std::isfinite(count)) fail("the range has no end");
    check_fits_in_memory(count * sizeof(double), "the range");
    const auto wide = in[0].is_floating_point() ? at::kDouble : at::kLong;
    const Tensor positions =
        at::arange(static_cast<int64_t>(std::max(count, 0.0)), at::dtype(wide).device(in.device()));
    return as_type(positions * step + start, in[0].scalar_type());
  };
}

Kernel eye_like(OnnxNode& node) {
  const int64_t diagonal = std::clamp(node.integer("k", 0), -max_extent, max_extent);
  const auto number = node.integer("dtype");
  return [=, type = number ? std::optional(onnx_type(*number)) : std::nullopt](const Frame& in) {
    const Tensor x = in[0];
    if (x.dim() != 2) fail("the input must be a matrix");
    const Tensor ones = at::ones_like(x, type ? in.settings().type_for(*type) : x.scalar_type());
    return ones.triu(diagonal).tril(diagonal);
  };
}

// The reader inlines both branches of an If. The inputs are the condition, the results of the first
// branch, and those of the second.
Kernel merge_branches(OnnxNode& node) {
  return [count = node.outputs()](const Frame& in) {
    const size_t first = in.scalar(0).toBool() ? 1 : 1 + count;
    Stack results(count);
    for (size_t i = 0; i < count; ++i) results[i] = in.value(first + i);
    return results;
  };
}

Kernel identity(OnnxNode&) {
  return [](const Frame& in) { return Stack{in.value(0)}; };
}

}  // namespace

OnnxOperators onnx_creation() {
  return {
      {"ConstantOfShape", {1, 2}, constant_of_shape},
      {"EyeLike", {}, eye_like},
      {"Identity", {}, identity},
      {"If", {1, any_number, any_number}, merge_branches},
      {"Range", {3, 3}, range},
      {"Shape", {}, shape_of},
      {"Size", {}, size_of},
  };
}

}  // namespace kiln::nn::imported
