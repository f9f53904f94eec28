// Runs a program's nodes in order, with ordinary differentiable ATen calls.
#pragma once

#include <unordered_set>

#include "nn/imported/kernel.h"

namespace kiln::nn::imported {

// Immutable once constructed, so modules and threads can share one interpreter.
class Interpreter {
 public:
  // Fails if the program is inconsistent, or needs what Kiln lacks.
  explicit Interpreter(Program program);

  const Program& program() const { return program_; }

  // `inputs` must match the program's declared inputs exactly, and `weights` be in its order.
  Tensors run(const RunSettings& settings, const Tensors& inputs, const Tensors& weights) const;

 private:
  struct Step {
    Kernel kernel;
    bool gives_known = false;
    // The values that no later node needs.
    Longs finished;
  };

  // Checks that values are set before they are read. Returns the last node that reads each value:
  // -1 for none, and past the end for an output.
  Longs check_order() const;
  void run_node(size_t index, const RunSettings& settings, Stack& values) const;

  Program program_;
  std::vector<Step> steps_;
  std::vector<bool> known_;
  std::unordered_set<const void*> constant_storages_;
  bool writes_inputs_ = false;
};

}  // namespace kiln::nn::imported
