// Calls ATen's RNN, GRU and LSTM, after checking the sizes that their kernels do not check.
#pragma once

#include "tensor/aten.h"

namespace kiln::nn::imported {

struct Recurrence {
  enum class Cell { tanh, relu, gru, lstm };

  Cell cell = Cell::tanh;
  bool has_biases = true;
  int64_t layers = 1;
  double dropout = 0;
  bool training = false;
  bool is_bidirectional = false;
  bool batch_first = false;

  int64_t gates() const { return cell == Cell::lstm ? 4 : cell == Cell::gru ? 3 : 1; }

  void check(const Tensor& x, const Tensors& state, const Tensors& weights) const;
  // Calls `check` and runs the layer. Returns the outputs, followed by the final state.
  Tensors run(const Tensor& x, const Tensors& state, const Tensors& weights) const;
};

}  // namespace kiln::nn::imported
