// Lays a linear layer's weights out for this processor's kernels.
#pragma once

#include <span>

#include "runtime/program.h"
#include "runtime/weight_store.h"

namespace kiln::runtime {

struct PackedWeights {
  Panels panels;  // with no bias yet
  const Multiplier* multiplier;
  std::span<const std::byte> bytes;
  bool are_finite;
};

// `weights` are outputs x inputs. The store must outlast the result.
PackedWeights pack_weights(std::span<const float> weights, int64_t outputs, Precisions precisions,
                           WeightStore& store);

// Appends the weights as outputs x inputs. Quantised weights keep their rounding, so packing them
// again gives the same bytes.
void unpack_weights(const PackedWeights& packed, std::vector<float>& appended_to);

}  // namespace kiln::runtime
