// ONNX's normalizations.
#include "nn/imported/onnx/operators.h"
#include "nn/layers/common.h"

namespace kiln::nn::imported {
namespace {

// ATen's kernels do not check the sizes of their per-channel arguments.
Tensor for_each_channel(const Frame& in, size_t input) {
  const Tensor x = in[0], values = in[input];
  if (x.dim() < 2 || values.sizes() != at::IntArrayRef{x.size(1)}) {
    fail("input ", input + 1, " must have one number for each channel");
  }
  return as_type(values, x.scalar_type());
}

Kernel batch_norm(OnnxNode& node) {
  node.ignore("momentum");
  node.only("training_mode", 0);
  node.only("spatial", 1);
  return [epsilon = node.number("epsilon", 1e-5)](const Frame& in) {
    return at::batch_norm(in[0], for_each_channel(in, 1), for_each_channel(in, 2),
                          for_each_channel(in, 3), for_each_channel(in, 4), /*training=*/false,
                          /*momentum=*/0, epsilon, /*cudnn_enabled=*/true);
  };
}

Tensor normalized_groups(const Frame& in, int64_t groups, double epsilon) {
  if (groups < 1) fail("there must be at least one group");
  return at::group_norm(in[0], groups, for_each_channel(in, 1), for_each_channel(in, 2), epsilon);
}

Kernel instance_norm(OnnxNode& node) {
  return [epsilon = node.number("epsilon", 1e-5)](const Frame& in) {
    return normalized_groups(in, in[0].size(1), epsilon);
  };
}

Kernel group_norm(OnnxNode& node) {
  if (node.opset() < 21) fail("before opset 21");
  node.ignore("stash_type");
  const int64_t groups = node.required_integer("num_groups");
  return [=, epsilon = node.number("epsilon", 1e-5)](const Frame& in) {
    return normalized_groups(in, groups, epsilon);
  };
}

Longs axes_from(int64_t first, const Tensor& x) {
  Longs axes(x.dim() - axis_among(first, x.dim()));
  std::iota(axes.begin(), axes.end(), x.dim() - std::ssize(axes));
  return axes;
}

// ATen keeps the statistics of narrow floats in 32 bits, which is what stash_type asks for.
Kernel layer_norm(OnnxNode& node) {
  node.ignore("stash_type");
  const bool gives_statistics = node.wants_output(1) || node.wants_output(2);
  const double epsilon = node.number("epsilon", 1e-5);
  return [=, axis = node.integer("axis", -1)](const Frame& in) {
    const Tensor x = in[0], scale = in[1], shift = in.optional(2);
    const at::IntArrayRef sizes = x.sizes().slice(axis_among(axis, x.dim()));
    Tensor y;
    if (scale.sizes() == sizes && (!shift.defined() || shift.sizes() == sizes)) {
      y = at::layer_norm(x, sizes, scale, shift, epsilon);
    } else {
      y = at::layer_norm(x, sizes, {}, {}, epsilon) * scale.expand_as(x);
      if (shift.defined()) y = y + shift.expand_as(x);
    }
    if (!gives_statistics) return Tensors{y};
    const auto [variance, mean] =
        at::var_mean(x.to(in.settings().type_for(at::kFloat)), axes_from(axis, x), false, true);
    return Tensors{y, mean, at::rsqrt(variance + epsilon)};
  };
}

Kernel rms_norm(OnnxNode& node) {
  node.ignore("stash_type");
  return
      [axis = node.integer("axis", -1), epsilon = node.number("epsilon", 1e-5)](const Frame& in) {
        const Tensor x = as_type(in[0], at::promote_types(in[0].scalar_type(), at::kFloat));
        const Tensor normal = x * at::rsqrt((x * x).mean(axes_from(axis, x), true) + epsilon);
        check_broadcast({normal, in[1]});
        return as_type(normal, in[1].scalar_type()) * in[1];
      };
}

Kernel lp_norm(OnnxNode& node) {
  const int64_t order = node.integer("p", 2);
  if (order != 1 && order != 2) fail("with p ", order);
  return [=, axis = node.integer("axis", -1)](const Frame& in) {
    const Tensor norm = at::linalg_vector_norm(in[0], order, axis_among(axis, in[0].dim()), true);
    return in[0] / norm.masked_fill(norm == 0, 1);
  };
}

}  // namespace

OnnxOperators onnx_normalizations() {
  return {
      {"BatchNormalization", {5, 5}, batch_norm},
      {"GroupNormalization", {3, 3}, group_norm},
      {"InstanceNormalization", {3, 3}, instance_norm},
      {"LayerNormalization", {2, 3, 3}, layer_norm},
      {"LpNormalization", {}, lp_norm},
      {"RMSNormalization", {2, 2}, rms_norm},
  };
}

}  // namespace kiln::nn::imported
