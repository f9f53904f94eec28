// A program that is bound to this processor: its weights are packed, and each step has its kernel.
// It never changes, so any number of threads may run it, each with a frame of its own.
#pragma once

#include <array>
#include <span>

#include "runtime/frame.h"
#include "runtime/packing.h"

namespace kiln::runtime {

// The host's callback for an ExternalStep. It receives the operands of a batch of `count` inputs,
// and may throw.
using External =
    std::function<void(std::span<const float* const> operands, int64_t count, float* result)>;

class Executable {
 public:
  Executable(Program program, const std::vector<External>& externals);

  // Running a tick twice gives the same result, unless the program carries recurrent state.
  void run(const Frame& frame) const {
    for (const Run* step : by_phase_[static_cast<int>(frame.phase)]) (*step)(frame);
  }
  // Whether any step belongs to the prepare phase. Steps of that phase never fail.
  bool can_prepare() const { return !by_phase_[static_cast<int>(Phase::prepare)].empty(); }
  // Reads the answer phase's weights back into the cache, since the prepare phase evicts them.
  void fetch_answer_weights() const;

  // Rebuilds the Program by unpacking the weights. Quantised weights keep their rounding.
  Program program() const;

  const std::vector<Slot>& inputs() const { return inputs_; }
  const std::vector<Slot>& outputs() const { return outputs_; }
  const std::vector<StepReport>& reports() const { return reports_; }

  // A Frame needs `buffer_floats` for each input of its capacity, and `scratch_floats` once. Both
  // are whole cache lines, and must be aligned to one.
  int64_t buffer_floats() const { return program_.buffer_floats; }
  int64_t scratch_floats() const { return scratch_floats_; }
  int64_t state_floats() const { return program_.state_floats; }
  bool can_fail() const { return can_fail_; }

 private:
  WeightStore store_;
  // The program's weights are freed as they are packed. The bound steps point into its tables.
  Program program_;
  // By index of weights, then by convolution group.
  std::vector<std::vector<PackedWeights>> packed_;
  std::vector<Run> steps_;
  std::array<std::vector<const Run*>, 4> by_phase_;
  std::vector<std::span<const std::byte>> answer_weights_;
  std::vector<Slot> inputs_, outputs_;
  std::vector<StepReport> reports_;
  int64_t scratch_floats_ = 0;
  bool can_fail_ = false;
};

}  // namespace kiln::runtime
