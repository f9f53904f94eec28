#include "nn/independence.h"

#include <ATen/CPUGeneratorImpl.h>

#include "tensor/random_state.h"

namespace kiln::nn {
namespace {

// Two batches that have only their middle row in common.
struct Probes {
  Tensors usual, other;
};

Probes probes_like(const Tensors& examples, const at::Generator& generator) {
  Probes probes;
  for (const Tensor& example : examples) {
    // The values are positive, in case a callback takes their logarithm.
    const auto noise = [&] { return at::rand(example.sizes(), generator, example.options()); };
    const Tensor usual =
        example.is_floating_point() ? noise() : at::stack({example[0], example[1], example[0]});
    const Tensor other = example.is_floating_point() ? noise() : usual[1].expand_as(usual).clone();
    other[1].copy_(usual[1]);
    probes.usual.push_back(usual);
    probes.other.push_back(other);
  }
  return probes;
}

// A module may overwrite its input.
Tensor results_on_copy(Module& root, Tensors batch) {
  for (Tensor& input : batch) input = input.clone(at::MemoryFormat::Contiguous);
  return run(root, std::move(batch)).at(0).to(at::kDouble);
}

bool are_same_results(const Tensor& left, const Tensor& right) {
  return at::allclose(left, right, 1e-4, 1e-5, true);
}

// Returns whether different rows gave different results, without which the probes prove nothing.
bool check_on_probes(Module& root, const Probes& probes) {
  const Tensor usual = results_on_copy(root, probes.usual);
  if (are_same_results(usual[1], results_on_copy(root, probes.other)[1])) {
    return !are_same_results(usual[0], usual[1]);
  }
  // A network that is random even in evaluation mode cannot be tested.
  if (!are_same_results(usual[1], results_on_copy(root, probes.usual)[1])) return true;
  fail("the network mixes the rows of a batch, which comes first in its input: set batchfirst on ",
       "recurrent layers, attention and transformers");
}

}  // namespace

void check_rows_independent(Module& root, const Tensors& examples) {
  const ForcedMode mode(false, false);
  const at::Generator generator = at::detail::createCPUGenerator(0);
  const Probes probes = probes_like(examples, generator);
  if (check_on_probes(root, probes) || root.calls_q()) return;

  // The weights hide what the network does, as a last layer that starts at zero would.
  const tensor::RandomStateGuard kept;
  const ModulePointer copy = root.clone();
  for (const auto& [name, weight] : copy->all_parameters()) {
    if (!weight.is_floating_point() || weight.is_sparse() || weight.numel() == 0) continue;
    const int64_t inputs = weight.dim() > 1 ? weight.numel() / weight.size(0) : 1;
    weight.copy_(at::randn(weight.sizes(), generator, at::kFloat) / std::sqrt(inputs));
  }
  check_on_probes(*copy, probes);
}

}  // namespace kiln::nn
