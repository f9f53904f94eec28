// Helpers for the composite modules, which are those that have children.
#pragma once

#include "nn/kind.h"

namespace kiln::nn {

// No size of a layer may be larger, so that sums and products of two sizes cannot overflow.
inline constexpr double largest_width = 1 << 30;
inline constexpr double most_layers = 1000;

template <class Layer>
args::Field required_width(const char* name, int64_t Layer::* member, const char* help) {
  return required(name, member, help).at_least(1).at_most(largest_width);
}

template <class Layer>
args::Field dropout_option(double Layer::* member, const char* help) {
  return option("dropout", member, help).at_least(0).at_most(1);
}

// Whether the module is a `sequential` or a `seqnest`.
bool is_sequence(const Module& module);
void check_is_sequence(const Module& parent, const Module& child);
void check_can_run(const Module& parent, const Module& child);

std::string own_name_or(const Module& child, const std::string& otherwise);
std::string next_position(const Module& parent);

// The input at `index`, or an undefined tensor if it was left out, or given as :: or ().
Tensor optional_input(const Tensors& inputs, size_t index);
// Copies of the inputs if the child works in place, so that its siblings get them unchanged.
Tensors unshared_inputs(const Module& child, Tensors inputs);
// Runs a child that must return exactly one tensor.
Tensor run_for_one(Module& child, Tensors inputs);

// Glorot (Xavier) uniform initialisation, for a matrix or a stack of convolution kernels.
void fill_glorot(const Tensor& weight);

}  // namespace kiln::nn
