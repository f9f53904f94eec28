#include "nn/independence.h"

namespace kiln::nn {

void check_rows_independent(Module& root, const Tensors& inputs) {
  const ForcedMode mode(false, false);
  // The last row's result, among the others or among copies of itself.
  const auto last_result = [&](bool among_copies) {
    Tensors batch;
    batch.reserve(inputs.size());
    for (const Tensor& input : inputs) {
      batch.push_back(
          (among_copies ? input[-1].expand_as(input) : input).clone(at::MemoryFormat::Contiguous));
    }
    return run(root, std::move(batch)).at(0)[-1].to(at::kDouble);
  };
  const Tensor usual = last_result(false);
  const auto agrees = [&](const Tensor& other) {
    return at::allclose(usual, other, 1e-4, 1e-5, true);
  };
  // Nothing can be told of a network that is random even in evaluation.
  if (agrees(last_result(true)) || !agrees(last_result(false))) return;
  fail("the network mixes the rows of a batch, which comes first in its input: set batchfirst on ",
       "recurrent layers, attention and transformers");
}

}  // namespace kiln::nn
