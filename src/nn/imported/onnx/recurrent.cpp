// ONNX's LSTM, GRU and RNN.
#include "nn/imported/onnx/operators.h"
#include "nn/imported/recurrence.h"
#include "nn/layers/common.h"

namespace kiln::nn::imported {
namespace {

class OnnxRecurrence {
 public:
  OnnxRecurrence(OnnxNode& node, Recurrence::Cell cell, const std::vector<std::string>& activations)
      : batch_first_(node.flag("layout")), hidden_(node.integer("hidden_size")) {
    const std::string direction = node.choice("direction", {"forward", "reverse", "bidirectional"});
    is_reversed_ = direction == "reverse";
    layer_ = {.cell = cell, .is_bidirectional = direction == "bidirectional"};
    resets_first_ = cell == Recurrence::Cell::gru && !node.flag("linear_before_reset");
    const std::vector<std::string> given = node.words("activations");
    for (size_t i = 0; i < given.size(); ++i) {
      if (given[i] != activations[i % activations.size()])
        fail("with the activation ", printable(given[i]));
    }
  }

  Tensors operator()(const Frame& in) const {
    if (in[0].dim() != 3 || in[1].dim() != 3 || in[2].dim() != 3)
      fail("X, W and R must have 3 dimensions");
    const Tensor x = as_type(time_first(in[0]), in[1].scalar_type());
    const int64_t hidden = in[2].size(2);
    if (hidden != hidden_.value_or(hidden)) fail("R does not have the size that hidden_size gives");
    Recurrence layer = layer_;
    layer.has_biases = in.has(3);
    layer.training = in.settings().training;
    Tensors state(layer.cell == Recurrence::Cell::lstm ? 2 : 1);
    for (size_t i = 0; i < state.size(); ++i) {
      state[i] = in.has(5 + i) ? as_type(time_first(in[5 + i]), x.scalar_type())
                               : at::zeros({directions(), x.size(1), hidden}, x.options());
    }
    const Tensors weights = aten_weights(in, hidden);
    layer.check(x, state, weights);
    Tensors results = in.has(4) ? run_ragged(layer, x, state, weights, in.integers(4))
                                : run_whole(layer, x, state, weights);
    const Tensor y = results[0].unflatten(2, {directions(), hidden});
    results[0] = batch_first_ ? y.transpose(0, 1) : y.transpose(1, 2);
    for (size_t i = 1; i < results.size(); ++i) results[i] = time_first(results[i]);
    return results;
  }

 private:
  int64_t directions() const { return layer_.is_bidirectional ? 2 : 1; }
  Tensor time_first(const Tensor& x) const { return batch_first_ ? x.transpose(0, 1) : x; }

  // ONNX orders an LSTM's gates i, o, f, c and ATen i, f, c, o. For a GRU it is z, r, h and r, z,
  // h.
  Tensor in_aten_order(const Tensor& gates, int64_t hidden) const {
    if (gates.size(0) != layer_.gates() * hidden) fail("a weight or a bias has the wrong size");
    const auto gate = [&](int64_t index) { return gates.narrow(0, index * hidden, hidden); };
    if (layer_.gates() == 4) return at::cat({gate(0), gate(2), gate(3), gate(1)});
    return layer_.gates() == 3 ? at::cat({gate(1), gate(0), gate(2)}) : gates;
  }

  Tensors aten_weights(const Frame& in, int64_t hidden) const {
    if (in[1].size(0) != directions()) fail("W must have a matrix for each direction");
    Tensors weights;
    for (int64_t direction = 0; direction < directions(); ++direction) {
      weights.push_back(in_aten_order(in[1][direction], hidden));
      weights.push_back(in_aten_order(in[2][direction], hidden));
      if (!in.has(3)) continue;
      for (const Tensor& bias : in[3][direction].chunk(2))
        weights.push_back(in_aten_order(bias, hidden));
    }
    return weights;
  }

  Tensors run_whole(const Recurrence& layer, const Tensor& x, const Tensors& state,
                    const Tensors& weights) const {
    const Tensor steps = is_reversed_ ? x.flip(0) : x;
    Tensors results = resets_first_ ? run_resetting_first(steps, state[0], weights)
                                    : layer.run(steps, state, weights);
    if (is_reversed_) results[0] = results[0].flip(0);
    return results;
  }

  // Each row has its own length, after which its outputs are zero.
  Tensors run_ragged(const Recurrence& layer, const Tensor& x, const Tensors& state,
                     const Tensors& weights, const Longs& lengths) const {
    if (std::ssize(lengths) != x.size(1)) fail("there must be a length for each row");
    std::vector<Tensors> rows(1 + state.size());
    for (int64_t row = 0; row < x.size(1); ++row) {
      const int64_t length = lengths[row];
      if (length < 1 || length > x.size(0))
        fail("a length must be from 1 to ", x.size(0), ", got ", length);
      Tensors own = state;
      for (Tensor& part : own) part = part.narrow(1, row, 1).contiguous();
      Tensors results = run_whole(layer, x.narrow(1, row, 1).narrow(0, 0, length), own, weights);
      results[0] = at::constant_pad_nd(results[0], {0, 0, 0, 0, 0, x.size(0) - length});
      for (size_t i = 0; i < results.size(); ++i) rows[i].push_back(results[i]);
    }
    Tensors results(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) results[i] = at::cat(rows[i], 1);
    return results;
  }

  // ONNX's default GRU resets the state before it multiplies it, and ATen has no kernel for that.
  Tensors run_resetting_first(const Tensor& x, const Tensor& first, const Tensors& weights) const {
    const int64_t hidden = first.size(2), length = x.size(0),
                  each = std::ssize(weights) / directions();
    Tensors outputs, finals;
    for (int64_t direction = 0; direction < directions(); ++direction) {
      const Tensor* own = &weights[direction * each];
      const Tensor driven =
          each == 4 ? at::linear(x, own[0], own[2] + own[3]) : at::linear(x, own[0]);
      const Tensors recurrent = own[1].split(2 * hidden);
      Tensor state = first[direction];
      Tensors states(length);
      for (int64_t i = 0; i < length; ++i) {
        const int64_t step = direction == 0 ? i : length - 1 - i;
        const Tensors parts = driven[step].split(2 * hidden, 1);
        const Tensors gates = (parts[0] + at::linear(state, recurrent[0])).sigmoid().chunk(2, 1);
        const Tensor candidate = (parts[1] + at::linear(gates[0] * state, recurrent[1])).tanh();
        states[step] = state = candidate + gates[1] * (state - candidate);
      }
      outputs.push_back(at::stack(states));
      finals.push_back(state);
    }
    return {at::cat(outputs, 2), at::stack(finals)};
  }

  Recurrence layer_;
  bool batch_first_;
  std::optional<int64_t> hidden_;
  bool is_reversed_ = false;
  bool resets_first_ = false;
};

Kernel long_short_term(OnnxNode& node) {
  node.only("input_forget", 0);
  return OnnxRecurrence(node, Recurrence::Cell::lstm, {"Sigmoid", "Tanh", "Tanh"});
}

Kernel gated_recurrent(OnnxNode& node) {
  return OnnxRecurrence(node, Recurrence::Cell::gru, {"Sigmoid", "Tanh"});
}

Kernel plain_recurrent(OnnxNode& node) {
  const std::vector<std::string> given = node.words("activations");
  if (!given.empty() && given[0] == "Relu")
    return OnnxRecurrence(node, Recurrence::Cell::relu, {"Relu"});
  return OnnxRecurrence(node, Recurrence::Cell::tanh, {"Tanh"});
}

}  // namespace

OnnxOperators onnx_recurrent() {
  return {
      {"GRU", {3, 6, 2}, gated_recurrent},
      {"LSTM", {3, 7, 3}, long_short_term},
      {"RNN", {3, 6, 2}, plain_recurrent},
  };
}

}  // namespace kiln::nn::imported
