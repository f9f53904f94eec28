// Updates by ATen's fused kernels, which make one pass over a parameter and its state. The kernels
// take raw pointers and check almost nothing, so their preconditions are all checked here.
#pragma once

#include "optim/optimizer.h"

namespace kiln::optim {

// The arguments of one kernel call: tensors of one group, device and dtype.
struct FusedArguments {
  Tensors parameters;
  Tensors gradients;
  // For each slot of the rule, a tensor for each parameter. Step counts include the current step.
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

// Fills in everything except `rate`. Gradients and state get their parameters' strides, and step
// counts are not yet incremented.
FusedArguments fused_arguments(const Rule& rule, const Bucket& bucket);

// One step for a bucket whose state has been initialised by Rule::start.
void fused_step(const Rule& rule, args::Options& options, const Bucket& bucket);

// Bumps the version counters, which the kernels do not, so that autograd and plans see the change.
void mark_changed(const Tensors& parameters);

// A moving average whose gradient stays zero, as a dead unit's does, decays into subnormal numbers
// and sticks there, and a CPU is many times slower on subnormals. This zeroes elements below
// `margin` times the smallest normal number. Setting flush-to-zero instead would miss OpenMP's
// threads.
void flush_near_subnormals(const Tensor& average, double margin);

}  // namespace kiln::optim
