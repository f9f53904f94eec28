// What a checkpoint can hold.
#pragma once

#include "nn/module.h"
#include "optim/optimizer.h"
#include "tensor/named_tensors.h"
#include "train/model.h"

namespace kiln::io {

struct TensorDictionary {
  NamedTensors tensors;
  // "parameter" or "buffer" if the tensors are a module's own.
  std::string role = "tensor";
};

using Saved = std::variant<Tensor, Tensors, TensorDictionary, nn::ModulePointer, nn::Loss,
                           optim::OptimizerPointer, train::ModelPointer>;

inline const char* saved_class(const Saved& object) {
  constexpr std::array<const char*, std::variant_size_v<Saved>> names{
      "tensor", "vector", "dictionary", "module", "loss", "optimizer", "model"};
  return names[object.index()];
}

}  // namespace kiln::io
