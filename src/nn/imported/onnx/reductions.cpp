// ONNX's reductions, scans and rankings.
#include "nn/imported/onnx/operators.h"
#include "nn/layers/common.h"

namespace kiln::nn::imported {
namespace {

using Reducer = Tensor (*)(const Tensor& x, at::IntArrayRef axes, bool keep);

Kernel reduction_by(OnnxNode& node, Reducer reduce) {
  const bool keep = node.flag("keepdims", true);
  const bool empty_means_none = node.flag("noop_with_empty_axes");
  return [=, listed = node.integers("axes")](const Frame& in) {
    const Tensor x = in[0];
    Longs axes = axes_of(in, 1, listed);
    for (int64_t& axis : axes) axis = axis_among(axis, x.dim());
    // Even over no axis, a reduction such as ReduceL1 changes its input.
    if (axes.empty() && (empty_means_none || x.dim() == 0)) {
      return as_type(reduce(x.unsqueeze(0), 0, false), x.scalar_type());
    }
    if (axes.empty()) {
      axes.resize(x.dim());
      std::iota(axes.begin(), axes.end(), 0);
    }
    std::ranges::sort(axes);
    axes.erase(std::unique(axes.begin(), axes.end()), axes.end());
    return as_type(reduce(x, axes, keep), x.scalar_type());
  };
}

template <Reducer reduce>
Kernel reduction(OnnxNode& node) {
  return reduction_by(node, reduce);
}

// A sum in a narrow float could overflow on the way to a result that fits.
Tensor as_floating(const Tensor& x) {
  return as_type(
      x, x.is_floating_point() ? at::promote_types(x.scalar_type(), at::kFloat) : at::kDouble);
}

Tensor sum_of(const Tensor& x, at::IntArrayRef axes, bool keep) { return x.sum(axes, keep); }

Tensor mean_of(const Tensor& x, at::IntArrayRef axes, bool keep) {
  return as_floating(x).mean(axes, keep);
}

Tensor absolute_sum(const Tensor& x, at::IntArrayRef axes, bool keep) {
  return x.abs().sum(axes, keep);
}

Tensor square_sum(const Tensor& x, at::IntArrayRef axes, bool keep) {
  return (x * x).sum(axes, keep);
}

// Unlike the root of a sum, this has a gradient at zero.
Tensor euclidean_norm(const Tensor& x, at::IntArrayRef axes, bool keep) {
  return at::linalg_vector_norm(as_floating(x), 2, axes, keep);
}

Tensor log_sum(const Tensor& x, at::IntArrayRef axes, bool keep) {
  return as_floating(x).sum(axes, keep).log();
}

Tensor log_sum_exp(const Tensor& x, at::IntArrayRef axes, bool keep) {
  return at::logsumexp(as_floating(x), axes, keep);
}

Tensor product_of(const Tensor& x, at::IntArrayRef axes, bool keep) {
  Tensor result = x;
  for (const int64_t axis : std::views::reverse(axes)) result = result.prod(axis, keep);
  return result;
}

// The maximum of an empty set is the dtype's lowest value, and the minimum is its highest.
template <bool greatest>
Tensor extreme_of(const Tensor& x, at::IntArrayRef axes, bool keep) {
  if (x.numel() > 0) return greatest ? x.amax(axes, keep) : x.amin(axes, keep);
  const Tensor like = x.sum(axes, keep, x.scalar_type());
  if (x.is_floating_point()) return at::full_like(like, greatest ? -HUGE_VAL : HUGE_VAL);
  if (!at::isSignedType(x.scalar_type())) return greatest ? like : like.bitwise_not();
  const int64_t most = INT64_MAX >> (64 - 8 * x.element_size());
  return at::full_like(like, greatest ? -most - 1 : most);
}

template <bool greatest>
Kernel extreme_position(OnnxNode& node) {
  const bool keep = node.flag("keepdims", true), takes_last = node.flag("select_last_index");
  return [=, given = node.integer("axis", 0)](const Frame& in) {
    const int64_t axis = axis_among(given, in[0].dim());
    const Tensor x = takes_last ? in[0].flip(axis) : in[0];
    const Tensor position = greatest ? x.argmax(axis, keep) : x.argmin(axis, keep);
    return takes_last ? (x.size(axis) - 1) - position : position;
  };
}

template <bool multiplies>
Kernel scan(OnnxNode& node) {
  const bool is_exclusive = node.flag("exclusive"), is_reversed = node.flag("reverse");
  return [=](const Frame& in) {
    const int64_t axis = axis_among(in.integer(1), in[0].dim());
    Tensor x = is_reversed ? in[0].flip(axis) : in[0];
    if (is_exclusive && x.size(axis) > 0) {
      const Tensor first = at::full_like(x.narrow(axis, 0, 1), multiplies ? 1 : 0);
      x = at::cat({first, x.slice(axis, 0, -1)}, axis);
    }
    const Tensor result = as_type(multiplies ? x.cumprod(axis) : x.cumsum(axis), x.scalar_type());
    return is_reversed ? result.flip(axis) : result;
  };
}

Kernel log_scan(OnnxNode& node) {
  return [axis = node.integer("axis", 0)](const Frame& in) {
    return at::logcumsumexp(in[0], axis_among(axis, in[0].dim()));
  };
}

// Of equal values the earlier comes first, which at::topk does not promise.
Kernel top_k(OnnxNode& node) {
  node.ignore("sorted");
  return [given = node.integer("axis", -1), largest = node.flag("largest", true)](const Frame& in) {
    const int64_t axis = axis_among(given, in[0].dim()), count = in.integer(1);
    const auto [values, positions] = at::sort(in[0], /*stable=*/true, axis, largest);
    return Tensors{values.narrow(axis, 0, count), positions.narrow(axis, 0, count)};
  };
}

}  // namespace

OnnxOperators onnx_reductions() {
  return {
      {"ArgMax", {}, extreme_position<true>},
      {"ArgMin", {}, extreme_position<false>},
      {"CumProd", {2, 2}, scan<true>},
      {"CumSum", {2, 2}, scan<false>},
      {"LogCumSumExp", {}, log_scan},
      {"ReduceL1", {1, 2}, reduction<absolute_sum>},
      {"ReduceL2", {1, 2}, reduction<euclidean_norm>},
      {"ReduceLogSum", {1, 2}, reduction<log_sum>},
      {"ReduceLogSumExp", {1, 2}, reduction<log_sum_exp>},
      {"ReduceMax", {1, 2}, reduction<extreme_of<true>>},
      {"ReduceMean", {1, 2}, reduction<mean_of>},
      {"ReduceMin", {1, 2}, reduction<extreme_of<false>>},
      {"ReduceProd", {1, 2}, reduction<product_of>},
      {"ReduceSum", {1, 2}, reduction<sum_of>},
      {"ReduceSumSquare", {1, 2}, reduction<square_sum>},
      {"TopK", {2, 2, 2}, top_k},
  };
}

}  // namespace kiln::nn::imported
