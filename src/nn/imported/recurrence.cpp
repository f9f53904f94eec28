#include "nn/imported/recurrence.h"

#include "nn/layers/common.h"
#include "tensor/dtype.h"

namespace kiln::nn::imported {
namespace {

void check_recurrent_operand(const char* name, const Tensor& operand, at::IntArrayRef sizes,
                             const Tensor& x) {
  if (operand.sizes() == sizes && operand.dtype() == x.dtype()) return;
  fail(name, " must be ", tensor::shape_text(sizes), " of the input's type, got ",
       tensor::shape_text(operand.sizes()), " of ", tensor::dtype_of(operand.scalar_type()).name);
}

}  // namespace

void Recurrence::check(const Tensor& x, const Tensors& state, const Tensors& weights) const {
  if (x.dim() != 3 || x.numel() == 0 || !x.is_floating_point()) {
    fail("the input must be floats in 3 dimensions, none empty, got ",
         tensor::shape_text(x.sizes()));
  }
  const auto is_state = [](const Tensor& part) { return part.dim() == 3 && part.numel() > 0; };
  if (state.size() != (cell == Cell::lstm ? 2 : 1) || !std::ranges::all_of(state, is_state)) {
    fail("each part of the state must have 3 dimensions, none empty");
  }
  // An LSTM with a projection has a hidden state that is narrower than its cells.
  const int64_t hidden = state.back().size(2), output = state.front().size(2);
  const int64_t directions = is_bidirectional ? 2 : 1, batch = x.size(batch_first ? 0 : 1);
  const int64_t each = (has_biases ? 4 : 2) + (hidden != output ? 1 : 0);
  if (layers < 1 || layers > std::ssize(weights) ||
      layers * directions * each != std::ssize(weights)) {
    fail(counted(std::ssize(weights), "weight"), " do not make ", counted(layers, "layer"));
  }
  for (const Tensor& part : state) {
    check_recurrent_operand("the state", part, {layers * directions, batch, part.size(2)}, x);
  }
  const int64_t width = gates() * hidden;
  auto next = weights.begin();
  for (int64_t i = 0; i < layers * directions; ++i) {
    const int64_t features = i < directions ? x.size(2) : output * directions;
    check_recurrent_operand("the input's weight", *next++, {width, features}, x);
    check_recurrent_operand("the state's weight", *next++, {width, output}, x);
    for (int bias = 0; has_biases && bias < 2; ++bias) {
      check_recurrent_operand("a bias", *next++, width, x);
    }
    if (hidden != output) check_recurrent_operand("the projection", *next++, {output, hidden}, x);
  }
  check_result_fits(element_count({x.size(0), x.size(1), width}), x);
}

Tensors Recurrence::run(const Tensor& x, const Tensors& state, const Tensors& weights) const {
  check(x, state, weights);
  const auto with = [&](const auto& kernel, const auto& first) {
    return std::apply([](const auto&... results) { return Tensors{results...}; },
                      kernel(x, first, weights, has_biases, layers, dropout, training,
                             is_bidirectional, batch_first));
  };
  if (cell == Cell::lstm) return with(at::_ops::lstm_input::call, state);
  if (cell == Cell::gru) return with(at::_ops::gru_input::call, state[0]);
  return with(cell == Cell::tanh ? at::_ops::rnn_tanh_input::call : at::_ops::rnn_relu_input::call,
              state[0]);
}

}  // namespace kiln::nn::imported
