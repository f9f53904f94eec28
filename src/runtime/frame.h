// The memory and the batch that one run of a program works on.
#pragma once

#include <cstdint>
#include <functional>

#include "runtime/phase.h"

namespace kiln::runtime {

// One input of a stream: its `by` group's state, and its sequence number within that group.
struct Tick {
  float* state;
  int64_t number;  // from 0
};

// Where a buffer's values are.
struct Slot {
  int64_t offset = 0;
  int64_t count = 0;  // for one input
  const float* constants = nullptr;
};

struct Frame {
  // The values of all the inputs, for a buffer that is not constant.
  float* at(const Slot& slot) const { return buffers + slot.offset * capacity; }
  // The values of one input, for any buffer.
  const float* of(const Slot& slot, int64_t input) const {
    return slot.constants ? slot.constants : at(slot) + input * slot.count;
  }

  float* buffers;
  float* scratch;    // holds nothing from one step to the next
  int64_t capacity;  // the inputs that each buffer has room for
  int64_t batch;     // the inputs that are in the buffers now
  const Tick* ticks;
  // The phase to run. Unless it is `both`, a batch may hold only one tick of each group.
  Phase phase = Phase::both;
};

using Run = std::function<void(const Frame&)>;

}  // namespace kiln::runtime
