// Convolution and pooling. Their results have the channels innermost.
#include "graph/tracing/call.h"

namespace kiln::graph {
namespace {

// For each output position along one dimension, the input position of each element (tap) of its
// window. A position outside the input stands for padding.
struct Axis {
  int64_t outputs, taps;
  std::function<int64_t(int64_t output, int64_t tap)> source;
};

// Unfolds batch x channels x positions.., adding a dimension of taps after each spatial dimension.
Tensor windows_of(Tensor addresses, const std::vector<Axis>& axes, Address padding) {
  Sizes sizes{addresses.size(0), addresses.size(1)};
  for (const Axis& axis : axes) sizes.insert(sizes.end(), {axis.outputs, axis.taps});
  check_can_list(sizes);
  for (int64_t i = std::ssize(axes) - 1; i >= 0; --i) {
    const Axis& axis = axes[i];
    const int64_t length = addresses.size(2 + i);
    Sizes sources;
    for (int64_t output = 0; output < axis.outputs; ++output) {
      for (int64_t tap = 0; tap < axis.taps; ++tap) {
        const int64_t source = axis.source(output, tap);
        sources.push_back(source >= 0 && source < length ? source : length);
      }
    }
    addresses = at::cat({addresses, at::full_like(addresses.narrow(2 + i, 0, 1), padding)}, 2 + i)
                    .index_select(2 + i, at::tensor(sources, at::kLong));
  }
  return addresses.reshape(sizes);
}

// The batch and the positions of `windows_of`, and then its channels or its taps first.
Sizes window_order(int64_t axes, bool channels_first) {
  Sizes order{0};
  for (int64_t i = 0; i < axes; ++i) order.push_back(2 + 2 * i);
  if (channels_first) order.push_back(1);
  for (int64_t i = 0; i < axes; ++i) order.push_back(3 + 2 * i);
  if (!channels_first) order.push_back(1);
  return order;
}

// Each value is read by several windows, so it pays to put the channels side by side once.
Term with_channels_innermost(const Term& x) {
  if (x.addresses.size(1) < 4) return x;
  const bool are_adjacent = x.addresses.diff(1, 1).eq(1).any().item<bool>();
  if (are_adjacent) return x;
  const Term copy = copied(x.with(x.addresses.movedim(1, -1)));
  return copy.with(copy.addresses.movedim(-1, 1));
}

Terms with_channels_first(const Term& result) {
  result.builder->node_behind(result).shows_channels_first = true;
  return {result.with(result.addresses.movedim(-1, 1))};
}

Terms convolution(const Call& call) {
  const Term x = with_channels_innermost(call.term("input"));
  Tensor weight = call.fixed("weight").detach().to(at::kDouble);
  const int64_t rank = weight.dim() - 2;
  const int64_t groups = call["groups"].toInt();
  const bool is_transposed = call.flag("transposed");
  std::vector<Axis> axes;
  for (int64_t i = 0; i < rank; ++i) {
    const int64_t stride = call.each("stride", rank).at(i);
    const int64_t before = call.each("padding", rank).at(i);
    const int64_t dilation = call.each("dilation", rank).at(i);
    call.builder.padding += before;
    axes.push_back(
        {call.results[0].size(2 + i), weight.size(2 + i), [=](int64_t output, int64_t tap) {
           if (!is_transposed) return output * stride - before + tap * dilation;
           const int64_t spread = output + before - tap * dilation;
           return spread % stride == 0 ? spread / stride : -1;
         }});
  }
  if (is_transposed) weight = weight.unflatten(0, {groups, -1}).transpose(1, 2).flatten(0, 1);
  // A row is each group in turn, with its taps and, within each, its channels.
  const Tensor rows = windows_of(x.addresses, axes, zero)
                          .permute(window_order(rank, false))
                          .unflatten(-1, {groups, -1})
                          .movedim(-2, 1 + rank);
  const Tensor bias = call.fixed("bias");
  Sizes sizes = rows.sizes().slice(0, 1 + rank).vec();
  sizes.push_back(weight.size(0));
  return with_channels_first(
      call.builder.add(Linear{weight.movedim(1, -1).flatten(1).clone(at::MemoryFormat::Contiguous),
                              bias.defined() ? bias.detach().to(at::kDouble, false, true)
                                             : at::zeros({weight.size(0)}, at::kDouble),
                              groups},
                       {rows}, sizes));
}

Axis pooling_axis(const Call& call, int64_t rank, int64_t axis, int64_t length, int64_t outputs) {
  if (!call.has("kernel_size")) {
    return {outputs, std::min(length, (length + outputs - 1) / outputs + 1),
            [=](int64_t output, int64_t tap) {
              const int64_t source = output * length / outputs + tap;
              return source < ((output + 1) * length + outputs - 1) / outputs ? source : -1;
            }};
  }
  const Sizes size = call.each("kernel_size", rank);
  const int64_t stride = call.each("stride", rank, size).at(axis);
  const int64_t before = call.each("padding", rank, Sizes(rank, 0)).at(axis);
  const int64_t dilation = call.each("dilation", rank, Sizes(rank, 1)).at(axis);
  return {outputs, size.at(axis),
          [=](int64_t output, int64_t tap) { return output * stride - before + tap * dilation; }};
}

Terms pooling(const Call& call, int64_t rank, bool takes_max) {
  const Tensor& self = call["self"].toTensor();
  const auto batched = [&](const Tensor& x) { return x.dim() == rank + 1 ? x.unsqueeze(0) : x; };
  const Term given = call.term(self);
  const Term x = with_channels_innermost(given.with(batched(given.addresses)));
  const Tensor result = batched(call.results[0]);
  std::vector<Axis> axes;
  axes.reserve(rank);
  for (int64_t i = 0; i < rank; ++i) {
    axes.push_back(pooling_axis(call, rank, i, x.addresses.size(2 + i), result.size(2 + i)));
  }
  const auto taps_of = [&](const Tensor& channels_last) {
    return windows_of(channels_last.movedim(-1, 1), axes, absent)
        .permute(window_order(rank, true))
        .flatten(2 + rank);
  };
  const Term input = x.with(x.addresses.movedim(1, -1));
  Tensor factors = at::zeros({});
  if (!takes_max) {
    // An average's divisor depends on many options, so it is found by pooling a tensor of ones.
    std::vector<c10::IValue> arguments = call.arguments;
    arguments[0] = at::ones_like(self, at::kDouble);
    factors = batched(call.run(std::move(arguments))[0]).movedim(1, -1) /
              taps_of(input.addresses).ne(absent).sum(-1);
  }
  return with_channels_first(pooled(input, taps_of, factors));
}

}  // namespace

void add_window_rules(Rules& rules) {
  rules["convolution"] = {convolution};
  for (int64_t rank = 1; rank <= 3; ++rank) {
    const auto add = [&](const std::string& name, bool takes_max) {
      rules[name] = {[=](const Call& call) { return pooling(call, rank, takes_max); }};
    };
    add(text("max_pool", rank, "d"), true);
    add(text("max_pool", rank, "d_with_indices"), true);
    add(text("adaptive_max_pool", rank, "d"), true);
    add(text("avg_pool", rank, "d"), false);
    add(text("adaptive_avg_pool", rank, "d"), false);
    add(text("_adaptive_avg_pool", rank, "d"), false);
  }
}

}  // namespace kiln::graph
