// Updates by ATen's fused kernels, which make one pass over a parameter and its state.
// They take raw pointers and check next to nothing, so their conditions are all checked here.
#pragma once

#include "optim/optimizer.h"

namespace kiln::optim {

// The arguments of one kernel call: tensors of one group, device and dtype.
struct Fused {
  Tensors parameters;
  Tensors gradients;
  // For each slot, a tensor for each parameter. A count includes the step being taken.
  std::vector<Tensors> state;
  Tensor rate;
  std::optional<Tensor> grad_scale;
  std::optional<Tensor> found_inf;
};

// Whether the rule has a kernel for the parameter, with the gradient that it now has.
bool is_fusable(const Rule& rule, const Tensor& parameter);

// Parameters of one group, device and dtype.
using Bucket = std::vector<Parameter*>;

// Puts a parameter in the bucket of its device and dtype.
void add_to_bucket(std::vector<Bucket>& buckets, Parameter& parameter);

// All but the rate. Gradients and state are laid out as their parameters are, and counts are left
// as the state has them.
Fused fused_arguments(const Rule& rule, const Bucket& bucket);

// One step for a bucket whose state has been started.
void fused_step(const Rule& rule, args::Options& options, const Bucket& bucket);

// The kernels leave version counters alone, and autograd and plans would miss the change.
void mark_changed(const Tensors& parameters);

// An average whose gradient stays zero, as a dead unit's does, decays into subnormal numbers and
// sticks there, and a CPU is many times slower on those. This zeroes elements that are within a
// factor `margin` of them. Changing the floating-point mode instead would miss OpenMP's threads.
void zero_vanishing(const Tensor& average, double margin);

}  // namespace kiln::optim
