// ONNX's operators that read or write at indices.
#include "nn/imported/onnx/operators.h"
#include "nn/layers/common.h"
#include "tensor/deferred_checks.h"
#include "tensor/tracing.h"

namespace kiln::nn::imported {
namespace {

// Checks indices, and counts the negative ones from the start. Where checks are deferred, a
// negative index that is not known is out of range, which keeps a lookup to one operator.
Tensor positions_in(const Tensor& indices, int64_t size, bool is_known) {
  if (indices.is_floating_point()) fail("indices must be integers");
  Tensor longs = as_type(indices, at::kLong);
  if (!is_known && tensor::DeferredChecks::of(longs))
    return indices_in_range(longs, 0, size, "indices");
  check_index_range(longs, -size, size, "indices");
  const bool has_negative = longs.numel() > 0 && longs.min().item<int64_t>() < 0;
  return has_negative ? at::where(longs < 0, longs + size, longs) : longs;
}

// The indices' dimensions take the place of the axis.
Tensor taken_along(const Tensor& x, int64_t axis, const Tensor& positions) {
  Longs sizes = x.sizes().vec();
  sizes.insert(sizes.erase(sizes.begin() + axis), positions.sizes().begin(),
               positions.sizes().end());
  check_result_fits(element_count(sizes), x);
  if (axis == 0 && x.dim() == 2 && x.is_floating_point()) return at::embedding(x, positions);
  if (positions.dim() == 1) return x.index_select(axis, positions);
  return x.index_select(axis, positions.reshape(-1)).reshape(sizes);
}

Kernel gather(OnnxNode& node) {
  return [given = node.integer("axis", 0)](const Frame& in) {
    const Tensor x = in[0];
    const int64_t axis = axis_among(given, x.dim());
    if (in.is_known(1) && in.value(1).toTensor().dim() == 0)
      return x.select(axis, in.integers(1)[0]);
    const Tensor indices = in[1];
    // A plan checks its lookups itself, and refuses a negative index.
    if (tensor::TraceListener::current() && !in.is_known(1) && !indices.is_floating_point())
      return taken_along(x, axis, as_type(indices, at::kLong));
    return taken_along(x, axis, positions_in(indices, x.size(axis), in.is_known(1)));
  };
}

Kernel gather_elements(OnnxNode& node) {
  return [given = node.integer("axis", 0)](const Frame& in) {
    const int64_t axis = axis_among(given, in[0].dim());
    return in[0].gather(axis, positions_in(in[1], in[0].size(axis), in.is_known(1)));
  };
}

// The last dimension of the second input holds tuples of indices, which come after `batch_dims`
// dimensions that it shares with x. This gives x with all the indexed dimensions as one, and each
// tuple as a position in it.
std::pair<Tensor, Tensor> flat_positions(const Frame& in, int64_t batch_dims) {
  const Tensor x = in[0], tuples = in[1];
  if (batch_dims < 0 || batch_dims >= tuples.dim() || batch_dims + tuples.size(-1) > x.dim() ||
      tuples.sizes().slice(0, batch_dims) != x.sizes().slice(0, batch_dims)) {
    fail("the sizes of the indices do not fit those of the data");
  }
  const int64_t indexed = batch_dims + tuples.size(-1);
  const at::IntArrayRef outer = tuples.sizes().slice(0, tuples.dim() - 1);
  Longs batch_sizes(outer.size(), 1);
  std::copy_n(outer.begin(), batch_dims, batch_sizes.begin());
  Tensor positions =
      at::arange(c10::multiply_integers(batch_sizes), tuples.options().dtype(at::kLong))
          .view(batch_sizes)
          .expand(outer);
  for (int64_t axis = batch_dims; axis < indexed; ++axis) {
    const Tensor column = tuples.select(-1, axis - batch_dims);
    positions = positions * x.size(axis) + positions_in(column, x.size(axis), in.is_known(1));
  }
  Longs sizes = x.sizes().slice(indexed).vec();
  sizes.insert(sizes.begin(), c10::multiply_integers(x.sizes().slice(0, indexed)));
  return {x.reshape(sizes), positions};
}

Kernel gather_tuples(OnnxNode& node) {
  return [batch_dims = node.integer("batch_dims", 0)](const Frame& in) {
    const auto [flat, positions] = flat_positions(in, batch_dims);
    return taken_along(flat, 0, positions);
  };
}

using Scatter = std::function<Tensor(const Tensor& x, int64_t axis, const Tensor& positions,
                                     const Tensor& updates)>;

Scatter scatter_for(OnnxNode& node) {
  const std::string named = node.choice("reduction", {"none", "add", "mul", "max", "min"});
  const std::string reduce = named == "add" ? "sum" : named == "mul" ? "prod" : "a" + named;
  return [=](const Tensor& x, int64_t axis, const Tensor& positions, const Tensor& updates) {
    return named == "none" ? x.scatter(axis, positions, updates)
                           : x.scatter_reduce(axis, positions, updates, reduce);
  };
}

Kernel scatter_elements(OnnxNode& node) {
  return [scatter = scatter_for(node), given = node.integer("axis", 0)](const Frame& in) {
    const int64_t axis = axis_among(given, in[0].dim());
    return scatter(in[0], axis, positions_in(in[1], in[0].size(axis), in.is_known(1)), in[2]);
  };
}

Kernel scatter_tuples(OnnxNode& node) {
  return [scatter = scatter_for(node)](const Frame& in) {
    const auto [flat, positions] = flat_positions(in, 0);
    const int64_t count = positions.numel(), width = c10::multiply_integers(flat.sizes().slice(1));
    return scatter(flat.reshape({flat.size(0), width}), 0,
                   positions.reshape({count, 1}).expand({count, width}),
                   in[2].reshape({count, width}))
        .reshape(in[0].sizes());
  };
}

// An index out of range gives a row with only the off value.
Kernel one_hot(OnnxNode& node) {
  if (node.opset() < 11) fail("before opset 11");
  return [given = node.integer("axis", -1)](const Frame& in) {
    const Tensor indices = as_type(in[0], at::kLong), values = in[2];
    const int64_t depth = in.integer(1), axis = axis_among(given, indices.dim() + 1);
    if (depth < 1 || values.sizes() != at::IntArrayRef{2}) fail("depth or values is not valid");
    check_result_fits(element_count({std::max<int64_t>(indices.numel(), 1), depth}), indices);
    const Tensor wanted = at::where(indices < 0, indices + depth, indices).unsqueeze(-1);
    const Tensor is_on = wanted == at::arange(depth, indices.options());
    return at::where(is_on, values[1], values[0]).movedim(-1, axis);
  };
}

Tensor nonzero_positions(const Frame& in) {
  check_result_fits(element_count({in[0].numel(), in[0].dim(), sizeof(int64_t)}), in[0]);
  return in[0].nonzero().t();
}

// skl2onnx picks columns with this, and looks up the labels of classes.
Tensor extract_features(const Frame& in) {
  const Tensor x = in[0].dim() == 1 ? in[0].unsqueeze(0) : in[0];
  const int64_t axis = axis_among(-1, x.dim());
  const Tensor indices = as_indices(in[1], "indices").reshape(-1);
  return taken_along(x, axis, indices_in_range(indices, 0, x.size(axis), "indices"));
}

}  // namespace

OnnxOperators onnx_indexing() {
  return {
      {"Gather", {2, 2}, gather},
      {"GatherElements", {2, 2}, gather_elements},
      {"GatherND", {2, 2}, gather_tuples},
      {"NonZero", {}, nonzero_positions},
      {"OneHot", {3, 3}, one_hot},
      {"ScatterElements", {3, 3}, scatter_elements},
      {"ScatterND", {3, 3}, scatter_tuples},
      {"ai.onnx.ml.ArrayFeatureExtractor", {2, 2}, extract_features},
  };
}

}  // namespace kiln::nn::imported
