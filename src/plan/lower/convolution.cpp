// Convolution and pooling, with the channels innermost. Both read their input through a table that
// gives, for each position of the result, the positions of its taps.
#include "plan/lower/lowering.h"

namespace kiln::plan {
namespace {

// For each position along one dimension of the result, the input's positions, or -1 in the padding.
struct Axis {
  int64_t length, taps;
  std::vector<int64_t> sources;
};

int64_t position_within(int64_t position, int64_t length, std::string_view mode) {
  if (position >= 0 && position < length) return position;
  if (mode == "replicate") return position < 0 ? 0 : length - 1;
  if (mode == "reflect") return position < 0 ? -position : 2 * (length - 1) - position;
  return mode == "circular" ? (position + length) % length : -1;
}

struct Sliding {
  int64_t size, stride, before, dilation;
};

Axis sliding_axis(int64_t length, int64_t outputs, Sliding window, std::string_view mode) {
  Axis axis{length, window.size};
  for (int64_t output = 0; output < outputs; ++output) {
    for (int64_t tap = 0; tap < window.size; ++tap) {
      axis.sources.push_back(position_within(
          output * window.stride - window.before + tap * window.dilation, length, mode));
    }
  }
  return axis;
}

Axis adaptive_axis(int64_t length, int64_t outputs) {
  Axis axis{length, std::min(length, (length + outputs - 1) / outputs + 1)};
  for (int64_t output = 0; output < outputs; ++output) {
    const int64_t first = output * length / outputs;
    const int64_t end = ((output + 1) * length + outputs - 1) / outputs;
    for (int64_t tap = 0; tap < axis.taps; ++tap)
      axis.sources.push_back(first + tap < end ? first + tap : -1);
  }
  return axis;
}

struct Taps {
  int64_t count, positions;
  std::vector<int32_t> sources;
};

Taps taps_of(std::vector<Axis> axes) {
  if (axes.size() == 1) axes.insert(axes.begin(), {1, 1, {0}});
  const Axis& down = axes[0];
  const Axis& across = axes[1];
  Taps taps{down.taps * across.taps};
  for (size_t row = 0; row < down.sources.size(); row += down.taps) {
    for (size_t column = 0; column < across.sources.size();
         column += across.taps, ++taps.positions) {
      for (const int64_t y : std::span(down.sources).subspan(row, down.taps)) {
        for (const int64_t x : std::span(across.sources).subspan(column, across.taps)) {
          taps.sources.push_back(y < 0 || x < 0 ? -1 : static_cast<int32_t>(y * across.length + x));
        }
      }
    }
  }
  return taps;
}

// The result's shape, if the input is batch x channels x one or two more, and the table is of a
// sensible size.
std::optional<Value> spatial_result(const Layer& layer, const Dims& window) {
  const int64_t rank = layer.module.kind().name.ends_with("1d") ? 3 : 4;
  if (layer.x.rank() != rank || layer.x.batch_dim != 0) return std::nullopt;
  auto y = Lowering::result_shape(layer.module, layer.inputs);
  if (!y || y->batch_dim != 0) return std::nullopt;
  y->order = y->ending_with({1});
  double table = static_cast<double>(y->count()) / static_cast<double>(y->sizes[1]);
  for (int64_t i = 0; i < rank - 2 && !window.empty(); ++i)
    table *= static_cast<double>(window[i % window.size()]);
  return table > 1 << 26 ? std::nullopt : y;
}

// An option with a value for each dimension, or one for all.
int64_t option_at(const Layer& layer, const char* name, int64_t axis) {
  const Dims values = layer.options.integers(name);
  return values[axis % values.size()];
}

bool is_causal(const Layer& layer) { return layer.module.kind().name == "causalconv1d"; }

Sliding convolution_window(const Layer& layer, int64_t axis) {
  if (is_causal(layer)) {
    const int64_t size = option_at(layer, "size", 0), dilation = option_at(layer, "dilate", 0);
    return {size, 1, dilation * (size - 1), dilation};
  }
  Sliding window{option_at(layer, "size", axis), option_at(layer, "stride", axis), 0,
                 option_at(layer, "dilate", axis)};
  const std::string named = layer.options.symbol("pad");
  if (named == "same") window.before = window.dilation * (window.size - 1) / 2;
  if (named.empty()) window.before = option_at(layer, "pad", axis);
  return window;
}

Run convolution_step(Lowering& plan, const Linear& linear, const Taps& taps, int64_t groups,
                     const Value& x, const Value& y) {
  const int64_t in = x.sizes[1] / groups;
  const int64_t out = y.sizes[1] / groups;
  std::vector<std::shared_ptr<const Matrix>> matrices;
  matrices.reserve(groups);
  for (int64_t group = 0; group < groups; ++group) {
    matrices.push_back(plan.matrix(linear.weight.narrow(0, group * out, out),
                                   linear.bias.narrow(0, group * out, out),
                                   {.activation = linear.activation,
                                    .expects_zeros = linear.expects_zeros,
                                    .y_stride = y.sizes[1]}));
  }
  // The patches of so many positions are laid side by side at a time.
  constexpr int64_t tile = 64;
  const int64_t patch = taps.count * in;
  const int64_t patches_at = matrices[0]->scratch_floats();
  plan.need_scratch(patches_at + tile * patch);
  return [=, addend = linear.addend, from = x.buffer, to = y.buffer, input_floats = x.count(),
          gather = kernels().gather_rows](const Frame& frame) {
    float* patches = frame.scratch + patches_at;
    const int64_t positions = taps.positions * frame.batch;
    for (int64_t first = 0; first < positions; first += tile) {
      const int64_t end = std::min(first + tile, positions);
      for (int64_t group = 0; group < groups; ++group) {
        for (int64_t next = first, run = 0; next < end; next += run) {
          const int64_t within = next % taps.positions;
          run = std::min(end - next, taps.positions - within);
          gather(frame.at(from) + next / taps.positions * input_floats + group * in, groups * in,
                 taps.sources.data() + within * taps.count, run * taps.count, in,
                 patches + (next - first) * patch);
        }
        const int64_t at = (first * groups + group) * out;
        matrices[group]->multiply({patches, end - first, frame.at(to) + at, frame.scratch,
                                   addend < 0 ? nullptr : frame.at(addend) + at, groups * out});
      }
    }
  };
}

Lowered lower_convolution(const Layer& layer) {
  auto y = spatial_result(layer, layer.options.integers("size"));
  if (!y) return {};
  Value x = layer.x;
  // Without padding or a stride, a stream's earlier results stand, and only the newest is computed.
  const Sliding first = convolution_window(layer, 0);
  const int64_t span = first.dilation * (first.size - 1) + 1;
  const bool is_plain =
      first.stride == 1 && first.before == 0 && y->sizes[2] == x.sizes[2] - span + 1;
  // So too for a causal one over a group's whole history: the steps it remembers start as zeros.
  const bool streams =
      x.rank() == 3 && x.time_dim == 2 && (is_plain || (layer.plan.carries && is_causal(layer)));
  if (streams) {
    x = layer.plan.recent(x, span);
    y->time_dim = 2;
  }
  x = layer.plan.arranged(layer.plan.whole(x), y->order);
  std::vector<Axis> axes;
  axes.reserve(x.rank() - 2);
  for (int64_t axis = 0; axis < x.rank() - 2; ++axis) {
    Sliding window = convolution_window(layer, axis);
    if (streams) window.before = 0;
    axes.push_back(sliding_axis(x.sizes[axis + 2], y->held(axis + 2), window,
                                is_causal(layer) ? "zeros" : layer.options.symbol("padmode")));
  }
  const Value result = layer.plan.fresh(*y);
  const Tensor weight = layer.module.parameters[0].movedim(1, -1).flatten(1);
  return layer.plan.emit_linear(
      layer.module.kind().name, {x}, result, linear_of(weight, layer.module.parameters[1], x),
      [&plan = layer.plan, taps = taps_of(axes), groups = layer.options.integer("groups"), x,
       result](const Linear& linear) {
        return convolution_step(plan, linear, taps, groups, x, result);
      });
}

Lowered lower_pooling(const Layer& layer) {
  const std::string& name = layer.module.kind().name;
  const bool is_adaptive = name.starts_with("adapt");
  const bool takes_max = name.find("max") != std::string::npos;
  const auto y = spatial_result(layer, is_adaptive ? Dims() : layer.options.integers("size"));
  if (!y) return {};
  const Value x = layer.plan.arranged(layer.plan.whole(layer.x), y->order);
  std::vector<Axis> axes;
  for (int64_t axis = 0; axis < x.rank() - 2; ++axis) {
    const auto option = [&](const char* option_name) {
      return option_at(layer, option_name, axis);
    };
    const int64_t length = x.sizes[axis + 2];
    const int64_t outputs = y->sizes[axis + 2];
    axes.push_back(is_adaptive ? adaptive_axis(length, outputs)
                               : sliding_axis(length, outputs,
                                              {option("size"), option("stride"), option("pad"),
                                               takes_max ? option("dilate") : 1},
                                              "zeros"));
  }
  const Taps taps = taps_of(axes);

  // What an average divides by depends on many options, and shows in its result for ones.
  std::vector<float> factors(taps.positions);
  const Tensor of_ones = layer.module(at::ones(x.sizes, at::kFloat))[0][0].contiguous();
  for (int64_t i = 0; !takes_max && i < taps.positions; ++i) {
    const auto inside =
        taps.count -
        std::ranges::count(std::span(taps.sources).subspan(i * taps.count, taps.count), -1);
    factors[i] = of_ones.const_data_ptr<float>()[i] / static_cast<float>(inside);
  }
  Value result = layer.plan.fresh(*y);
  result.has_zeros = x.has_zeros && takes_max;
  return layer.plan.emit(
      name, {x}, result,
      [taps, factors, from = x.buffer, to = result.buffer, input_floats = x.count(),
       channels = x.sizes[1], pool = kernels().pool_rows](const Frame& frame) {
        float* target = frame.at(to);
        for (int64_t input = 0; input < frame.batch; ++input) {
          for (int64_t i = 0; i < taps.positions; ++i, target += channels) {
            pool(frame.at(from) + input * input_floats, taps.sources.data() + i * taps.count,
                 taps.count, channels, factors[i], target);
          }
        }
      });
}

}  // namespace

void add_convolution_rules(Rules& rules) {
  rules["causalconv1d"] = lower_convolution;
  for (const std::string rank : {"1d", "2d"}) {
    rules["conv" + rank] = lower_convolution;
    for (const char* name : {"maxpool", "avgpool", "adaptmax", "adaptavg"})
      rules[name + rank] = lower_pooling;
  }
}

}  // namespace kiln::plan
