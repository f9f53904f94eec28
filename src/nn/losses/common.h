// What losses share: their reduction, and how a target is matched to an output.
#pragma once

#include "nn/kind.h"

namespace kiln::nn {

template <class Layer>
args::Field reduce_option() {
  return option("reduce", &Layer::reduce, "how the losses of the elements are combined")
      .one_of({"none", "mean", "sum"})
      .trailing();
}

template <class Layer>
args::Field class_weight_option() {
  return option("weight", &Layer::weight, "weight of each class");
}

// Declares a loss and its functional form, with the option `reduce` after `fields`.
template <class Layer>
Kind declare_loss(std::string name, std::string pytorch, std::vector<args::Field> fields = {}) {
  fields.push_back(reduce_option<Layer>());
  return declare<Layer>(std::move(name), std::move(pytorch), std::move(fields)).functional();
}

int64_t reduction(const std::string& reduce);
// Applies the reduction (none, mean or sum), for a loss that ATen does not reduce itself.
Tensor reduced(const Tensor& losses, const std::string& reduce);

void check_floating_output(const Tensor& output);

// Converts non-complex values to the output's device and dtype. An undefined tensor stays so.
Tensor conform_type(const Tensor& output, const Tensor& values, std::string_view name);

// As conform_type, and also matches the output's shape. Shapes that differ only by a last dimension
// of 1 are made to agree: broadcasting n against n x 1 would compare every pair.
Tensor conform_target(const Tensor& output, const Tensor& target,
                      std::string_view name = "the target");

}  // namespace kiln::nn
