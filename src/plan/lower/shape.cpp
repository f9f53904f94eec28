// Layers that only move elements. Most change how a buffer is read, and add no step.
#include <numeric>

#include "plan/lower/lowering.h"

namespace kiln::plan {
namespace {

Lowered lower_identity(const Layer& layer) { return layer.x; }

// `sources` has, for each dimension of the result, the one of x that it was.
Value permuted(const Value& x, const Dims& sources) {
  const auto place_of = [&](int64_t old) {
    return std::ranges::find(sources, old) - sources.begin();
  };
  Value y = x;
  y.sizes.clear();
  for (const int64_t source : sources) y.sizes.push_back(x.sizes[source]);
  y.order.clear();
  for (const int64_t old : x.order) {
    if (place_of(old) < y.rank()) y.order.push_back(place_of(old));
  }
  y.batch_dim = place_of(x.batch_dim);
  y.time_dim = place_of(x.time_dim) < y.rank() ? place_of(x.time_dim) : -1;
  return y;
}

Dims dimensions_of(const Value& x) {
  Dims dimensions(x.rank());
  std::iota(dimensions.begin(), dimensions.end(), 0);
  return dimensions;
}

Lowered lower_transpose(const Layer& layer) {
  Dims sources = dimensions_of(layer.x);
  std::swap(sources[layer.x.dim(layer.options.integer("dim0"))],
            sources[layer.x.dim(layer.options.integer("dim1"))]);
  return permuted(layer.x, sources);
}

Lowered lower_permute(const Layer& layer) {
  Dims sources = layer.options.integers("size");
  for (int64_t& source : sources) source = layer.x.dim(source);
  return permuted(layer.x, sources);
}

Lowered lower_reshape(const Layer& layer) {
  auto y = Lowering::result_shape(layer.module, layer.inputs);
  if (!y || y->batch_dim != 0 || layer.x.batch_dim != 0) return {};
  // A stream goes on if time comes next after the batch, on both sides.
  const bool streams = layer.x.time_dim == 1 && y->rank() > 2 && y->sizes[1] == layer.x.sizes[1];
  const Value x =
      layer.plan.arranged(streams ? layer.x : layer.plan.whole(layer.x), layer.x.plain_order());
  y->buffer = x.buffer;
  y->time_dim = x.time_dim;
  y->has_zeros = x.has_zeros;
  return y;
}

Lowered slice_at(const Layer& layer, int64_t position) {
  const int64_t dimension = layer.x.dim(layer.options.integer("dim"));
  if (dimension == layer.x.batch_dim) return {};
  const int64_t length = layer.x.sizes[dimension];
  const int64_t index = (position + length) % length;
  Dims kept = dimensions_of(layer.x);
  std::erase(kept, dimension);
  if (dimension == layer.x.time_dim && index == length - 1) return permuted(layer.x, kept);
  const Value x = dimension == layer.x.time_dim ? layer.plan.whole(layer.x) : layer.x;
  if (length == 1) return permuted(x, kept);
  return layer.plan.gathered("select", x, x.places().select(dimension, index), permuted(x, kept));
}

Lowered lower_select(const Layer& layer) { return slice_at(layer, layer.options.integer("ind")); }

Lowered lower_last_step(const Layer& layer) {
  if (!layer.options.flag("bi")) return slice_at(layer, -1);
  const int64_t dimension = layer.x.dim(layer.options.integer("dim"));
  if (dimension == layer.x.batch_dim || layer.x.batch_dim == layer.x.rank() - 1) return {};
  Dims kept = dimensions_of(layer.x);
  std::erase(kept, dimension);
  const Value x = layer.plan.whole(layer.x);
  // The module is run on the places of its input, and so picks those that it would keep.
  return layer.plan.gathered("select", x, layer.module(x.places()), permuted(x, kept));
}

// The module is run on the places of its input, and so shows where each element goes.
Lowered lower_padding(const Layer& layer) {
  const auto shape = Lowering::result_shape(layer.module, layer.inputs);
  constexpr int64_t most_exact = 1 << 24;
  if (!shape || shape->batch_dim != layer.x.batch_dim ||
      c10::multiply_integers(layer.x.sizes) >= most_exact ||
      layer.module(at::zeros(layer.x.sizes, at::kFloat)).any().item<bool>()) {
    return {};
  }
  const Value x = layer.plan.whole(layer.x);
  Value y = x;
  y.sizes = shape->sizes;
  const Tensor places =
      layer.module((x.places() + 1).to(at::kFloat).contiguous()).to(at::kLong) - 1;
  return layer.plan.gathered(layer.module.kind().name, x, places, y);
}

Lowered lower_concatenation(const Layer& layer) {
  Value left = layer.x;
  Value right = layer.inputs[1];
  if (left.rank() != right.rank() || left.batch_dim != right.batch_dim) return {};
  const int64_t dimension = left.dim(layer.options.integer("dim"));
  if (dimension == left.batch_dim) return {};
  if (left.time_dim != right.time_dim || left.time_dim == dimension) {
    left = layer.plan.whole(left);
    right = layer.plan.whole(right);
  }
  left = layer.plan.innermost(left, {dimension});
  right = layer.plan.arranged(right, left.order);
  Value y = left;
  y.sizes[dimension] += right.sizes[dimension];
  y = layer.plan.fresh(y);
  return layer.plan.emit("cat", {left, right}, y,
                         [buffers = std::array{left.buffer, right.buffer}, to = y.buffer,
                          widths = std::array{left.sizes[dimension], right.sizes[dimension]},
                          rows = y.count() / y.sizes[dimension]](const Frame& frame) {
                           float* target = frame.at(to);
                           for (int64_t row = 0; row < rows * frame.batch; ++row) {
                             for (const size_t i : {0, 1}) {
                               target = std::copy_n(frame.at(buffers[i]) + row * widths[i],
                                                    widths[i], target);
                             }
                           }
                         });
}

}  // namespace

void add_shape_rules(Rules& rules) {
  for (const char* name : {"identity", "drop", "drop2d", "drop3d", "adrop", "fadrop", "droppath"}) {
    rules[name] = lower_identity;
  }
  for (const char* name : {"flatten", "reshape", "squeeze", "unsqueeze"})
    rules[name] = lower_reshape;
  for (const char* name : {"pad", "pad1d", "pad2d", "zeropad2d", "reflect1d", "reflect2d",
                           "replicate1d", "replicate2d"}) {
    rules[name] = lower_padding;
  }
  rules["transpose"] = lower_transpose;
  rules["permute"] = lower_permute;
  rules["select"] = lower_select;
  rules["laststep"] = lower_last_step;
  rules["cat"] = lower_concatenation;
}

}  // namespace kiln::plan
