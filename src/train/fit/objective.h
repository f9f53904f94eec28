// The loss of a batch of encoded rows.
#pragma once

#include "data/encoding.h"
#include "train/model.h"

namespace kiln::train {

// Gives one number, or some for each row.
using LossFunction = std::function<Tensor(const Tensor& output, const Tensor& target)>;

struct Objective {
  // `weights` may be undefined.
  BatchLoss operator()(const Tensor& outputs, const Tensor& targets, const Tensor& weights) const;

  const data::Encoding& encoding;
  // Null if the caller has a function of its own.
  nn::ModulePointer module;
  // In place of the module, if set. With weights it must be.
  LossFunction function;

 private:
  BatchLoss of_part(const Tensor& output, const Tensor& target, const Tensor& weights) const;
};

// A module's first result as batch x output, or an error that says what the targets call for.
Tensor outputs_for(nn::Module& module, const data::Encoding& encoding, Tensors inputs);

// Float or double, whichever loses nothing that the module could use.
at::ScalarType input_dtype(const nn::Module& module);

}  // namespace kiln::train
