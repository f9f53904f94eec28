// A network as a flat list of steps over buffers in one block of memory.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace kiln::plan {

// One input's place in its group's stream.
struct Tick {
  float* state;
  int64_t number;  // from 0
};

// What the steps of one run work on. A buffer holds its values for one input after another.
struct Frame {
  float* at(int buffer) const { return buffers + offsets[buffer] * capacity; }

  float* buffers;
  float* scratch;  // no step leaves anything in it
  const int64_t* offsets;
  int64_t capacity;  // the inputs that each buffer has room for
  int64_t batch;     // those that it has
  const Tick* ticks;
};

using Run = std::function<void(const Frame&)>;

// A line of `explain`.
struct StepReport {
  std::string module;     // its dotted path
  std::string operation;  // with what was folded or fused in
  std::string engine;
  std::vector<int64_t> size;  // of what it computes for one input
  int64_t weight_bytes = 0;
  int64_t state_bytes = 0;  // for each group
};

struct Program {
  void run(const Frame& frame) const {
    for (const Run& step : steps) step(frame);
  }

  std::vector<Run> steps;
  std::vector<StepReport> reports;
  std::vector<int64_t> offsets;  // of each buffer, for a capacity of 1
  // All in floats. An index takes the room of one, as an int32_t.
  int64_t buffer_floats = 0, scratch_floats = 0, state_floats = 0;
  std::vector<int> inputs;
  int output = 0;
  std::vector<int64_t> output_size;
  int64_t output_count = 0;
  bool can_fail = false;
  // Whether a step calls q, or changes its module as it runs.
  bool runs_alone = false;
};

}  // namespace kiln::plan
