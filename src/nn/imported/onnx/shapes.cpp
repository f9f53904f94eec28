// ONNX's operators that reshape, join, split and cut tensors.
#include "nn/imported/onnx/operators.h"
#include "nn/layers/common.h"
#include "tensor/memory.h"

namespace kiln::nn::imported {
namespace {

// ATen multiplies sizes without looking for overflow.
void check_new_sizes(Longs sizes, const Tensor& like) {
  for (int64_t& size : sizes) size = size == -1 || size == 0 ? 1 : size;
  tensor::check_dense_fits(sizes, like.scalar_type());
}

Kernel reshape(OnnxNode& node) {
  return [allows_zero = node.flag("allowzero")](const Frame& in) {
    const Tensor x = in[0];
    Longs sizes = in.integers(1);
    for (int64_t i = 0; i < std::ssize(sizes) && !allows_zero; ++i) {
      if (sizes[i] == 0) sizes[i] = x.size(i);
    }
    check_new_sizes(sizes, x);
    return x.reshape(sizes);
  };
}

Kernel flatten(OnnxNode& node) {
  return [given = node.integer("axis", 1)](const Frame& in) {
    const Tensor x = in[0];
    const int64_t axis = given == x.dim() ? given : axis_among(given, x.dim());
    return x.reshape({c10::multiply_integers(x.sizes().slice(0, axis)),
                      c10::multiply_integers(x.sizes().slice(axis))});
  };
}

Kernel squeeze(OnnxNode& node) {
  return [listed = node.integers("axes")](const Frame& in) {
    const Tensor x = in[0];
    if (!in.has(1) && listed.empty()) return x.squeeze();
    Longs sizes = x.sizes().vec();
    for (const int64_t axis : axes_of(in, 1, listed)) {
      int64_t& size = sizes[axis_among(axis, x.dim())];
      if (std::exchange(size, -1) != 1) fail("axis ", axis, " does not have the size 1");
    }
    std::erase(sizes, -1);
    return x.reshape(sizes);
  };
}

Kernel unsqueeze(OnnxNode& node) {
  return [listed = node.integers("axes")](const Frame& in) {
    const Tensor x = in[0];
    const Longs axes = axes_of(in, 1, listed);
    Longs sizes(x.dim() + axes.size(), -1);
    for (const int64_t axis : axes) {
      int64_t& size = sizes[axis_among(axis, std::ssize(sizes))];
      if (std::exchange(size, 1) != -1) fail("axis ", axis, " comes twice");
    }
    const int64_t* next = x.sizes().begin();
    for (int64_t& size : sizes) size = size == -1 ? *next++ : size;
    return x.reshape(sizes);
  };
}

Kernel transpose(OnnxNode& node) {
  return [listed = node.integers("perm")](const Frame& in) {
    if (!listed.empty()) return in[0].permute(listed);
    Longs reversed(in[0].dim());
    std::iota(reversed.rbegin(), reversed.rend(), 0);
    return in[0].permute(reversed);
  };
}

Tensor expand(const Frame& in) {
  const Longs wanted = in.integers(1);
  tensor::check_sizes(wanted);
  const Longs sizes = at::infer_size(in[0].sizes(), wanted);
  check_new_sizes(sizes, in[0]);
  return in[0].expand(sizes);
}

Tensor tile(const Frame& in) {
  const Tensor x = in[0];
  const Longs repeats = in.integers(1);
  if (std::ssize(repeats) != x.dim()) fail("there must be a number of repeats for each axis");
  Longs both = repeats;
  std::ranges::copy(x.sizes(), std::back_inserter(both));
  check_new_sizes(both, x);
  return x.repeat(repeats);
}

Tensor joined_tensors(const Tensors& parts, int64_t axis, bool on_new_axis) {
  if (parts.empty()) fail("there is nothing to join");
  double items = 0;
  for (const Tensor& part : parts) items += element_count(part.sizes());
  check_result_fits(items, parts.front());
  return on_new_axis ? at::stack(parts, axis) : at::cat(parts, axis);
}

Kernel concatenate(OnnxNode& node) {
  return [axis = node.required_integer("axis")](const Frame& in) {
    return joined_tensors(in.tensors(), axis, false);
  };
}

Tensors split_into(const Tensor& x, const Longs& sizes, int64_t axis) {
  const auto fits = [&](int64_t size) { return size >= 0 && size <= x.size(axis); };
  if (!std::ranges::all_of(sizes, fits)) fail("a piece is negative, or longer than the input");
  return x.split_with_sizes(sizes, axis);
}

Kernel split(OnnxNode& node) {
  const auto count = static_cast<int64_t>(node.outputs());
  if (count == 0) fail("without outputs");
  node.only("num_outputs", count);
  return [=, given = node.integer("axis", 0), listed = node.integers("split")](const Frame& in) {
    const Tensor x = in[0];
    const int64_t axis = axis_among(given, x.dim()), length = x.size(axis);
    Longs sizes = axes_of(in, 1, listed);
    if (sizes.empty()) {
      const int64_t each = (length + count - 1) / count;
      for (int64_t i = 0; i < count; ++i)
        sizes.push_back(std::clamp<int64_t>(length - i * each, 0, each));
    }
    if (std::ssize(sizes) != count) fail("there must be a size for each output");
    return split_into(x, sizes, axis);
  };
}

Kernel split_to_sequence(OnnxNode& node) {
  return [given = node.integer("axis", 0), keep = node.flag("keepdims", true)](const Frame& in) {
    const Tensor x = in[0];
    const int64_t axis = axis_among(given, x.dim());
    if (in.has(1) && in[1].dim() > 0) return Stack{split_into(x, in.integers(1), axis)};
    const int64_t each = in.has(1) ? std::min(in.integer(1), x.size(axis) + 1) : 1;
    if (each < 1 || x.size(axis) / each > max_values) fail("there would be too many pieces");
    return Stack{in.has(1) || keep ? x.split(each, axis) : x.unbind(axis)};
  };
}

Kernel sequence_of(OnnxNode&) {
  return [](const Frame& in) { return Stack{in.tensors()}; };
}

Tensor sequence_item(const Frame& in) {
  const auto items = in.value(0).toTensorList();
  return items.get(axis_among(in.integer(1), static_cast<int64_t>(items.size())));
}

Kernel concatenate_sequence(OnnxNode& node) {
  return [axis = node.required_integer("axis"), is_new = node.flag("new_axis")](const Frame& in) {
    return joined_tensors(in.value(0).toTensorVector(), axis, is_new);
  };
}

Tensor slice_axis(const Tensor& x, int64_t axis, int64_t start, int64_t end, int64_t step) {
  if (step == 0) fail("a step is zero");
  const int64_t size = x.size(axis);
  if (size == 0) return x;
  const auto within = [&](int64_t at, int64_t least, int64_t most) {
    return std::clamp(at < 0 ? at + size : at, least, most);
  };
  if (step > 0)
    return x.slice(axis, within(start, 0, size), within(end, 0, size), std::min(step, size));
  const int64_t last = size - 1;
  return x.flip(axis).slice(axis, last - within(start, 0, last), last - within(end, -1, last),
                            -std::max(step, -size));
}

Tensor slice(const Frame& in) {
  Tensor x = in[0];
  const Longs starts = in.integers(1), ends = in.integers(2);
  Longs leading(starts.size());
  std::iota(leading.begin(), leading.end(), 0);
  const Longs axes = axes_of(in, 3, leading), steps = axes_of(in, 4, Longs(starts.size(), 1));
  if (ends.size() != starts.size() || axes.size() != starts.size() ||
      steps.size() != starts.size()) {
    fail("starts, ends, axes and steps must have the same length");
  }
  for (size_t i = 0; i < starts.size(); ++i) {
    x = slice_axis(x, axis_among(axes[i], x.dim()), starts[i], ends[i], steps[i]);
  }
  return x;
}

Kernel triangle(OnnxNode& node) {
  return [is_upper = node.flag("upper", true)](const Frame& in) {
    constexpr int64_t furthest = int64_t{1} << 40;
    const int64_t diagonal = in.has(1) ? std::clamp(in.integer(1), -furthest, furthest) : 0;
    return is_upper ? in[0].triu(diagonal) : in[0].tril(diagonal);
  };
}

}  // namespace

OnnxOperators onnx_shapes() {
  return {
      {"Concat", {1, any_number}, concatenate},
      {"ConcatFromSequence", {}, concatenate_sequence},
      {"Expand", {2, 2}, expand},
      {"Flatten", {}, flatten},
      {"Reshape", {2, 2}, reshape},
      {"SequenceAt", {2, 2}, sequence_item},
      {"SequenceConstruct", {1, any_number}, sequence_of},
      {"Slice", {3, 5}, slice},
      {"Split", {1, 2, any_number}, split},
      {"SplitToSequence", {1, 2}, split_to_sequence},
      {"Squeeze", {1, 2}, squeeze},
      {"Tile", {2, 2}, tile},
      {"Transpose", {}, transpose},
      {"Trilu", {1, 2}, triangle},
      {"Unsqueeze", {1, 2}, unsqueeze},
  };
}

}  // namespace kiln::nn::imported
