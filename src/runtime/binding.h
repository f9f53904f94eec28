// Binds each kind of step to its kernel, giving a function that runs the step on a Frame. That
// function may refer to the step, so the step must outlive it.
#pragma once

#include "runtime/executable.h"
#include "runtime/matrix.h"

namespace kiln::runtime {

// The context for binding one step, and the needs that binding reports back, such as scratch.
struct Binding {
  // Packs `program.weights[weights]` on first use, and gives a Matrix for each convolution group.
  std::vector<Matrix> matrices(int weights, int64_t groups, std::span<const float> bias,
                               Matrix::Options options);
  // Empty for -1.
  std::optional<Slot> slot_if_any(int buffer) const {
    return buffer < 0 ? std::nullopt : std::optional(slots[buffer]);
  }
  // A copy that lasts as long as the executable.
  const float* kept(std::span<const float> numbers);
  void need_scratch(int64_t floats) { scratch_floats = std::max(scratch_floats, floats); }

  Program& program;
  const std::vector<Slot>& slots;
  const std::vector<External>& externals;
  std::vector<std::vector<PackedWeights>>& packed;  // for each of the program's weights, so far
  WeightStore& store;
  Slot to;

  const char* engine = kernels().name;
  std::vector<std::span<const std::byte>> weights_read;
  int64_t scratch_floats = 0, weight_bytes = 0;
  bool can_fail = false;
};

// In moves.cpp.
Run bind_step(const GatherStep& step, Binding& binding);
Run bind_step(const JoinStep& step, Binding& binding);
Run bind_step(const LookupStep& step, Binding& binding);
Run bind_step(const RingBufferStep& step, Binding& binding);
Run bind_step(const ExternalStep& step, Binding& binding);

// In products.cpp.
Run bind_step(const LinearStep& step, Binding& binding);
Run bind_step(const ProductStep& step, Binding& binding);

// In recurrent.cpp.
Run bind_step(const RecurrentStep& step, Binding& binding);

// In rows.cpp.
Run bind_step(const ElementwiseStep& step, Binding& binding);
Run bind_step(const InterpolateStep& step, Binding& binding);
Run bind_step(const PoolStep& step, Binding& binding);
Run bind_step(const NormalizeStep& step, Binding& binding);
Run bind_step(const SoftmaxStep& step, Binding& binding);

}  // namespace kiln::runtime
