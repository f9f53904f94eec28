// Collects a network's inputs, and runs them as a batch.
#pragma once

#include "plan/network.h"
#include "runtime/lease.h"

namespace kiln::plan {

// The callback `take(position, batch_index)` is called for each result, with the input's position
// in the call and its index in the batch.
class Batch {
 public:
  // `count` inputs are to come.
  Batch(const Network& network, int64_t count)
      : program_(network.executable),
        window_(network.interface.window),
        capacity_(std::min(count, network.largest_batch)),
        memory_((program_.buffer_floats() * capacity_ + program_.scratch_floats()) / 16) {
    auto* floats = reinterpret_cast<float*>(memory_.data());
    frame_ = {floats, floats + program_.buffer_floats() * capacity_, capacity_, 0, ticks_.data()};
  }

  // Where the next input's values for a port go.
  float* input(size_t port) const {
    const runtime::Slot& slot = program_.inputs()[port];
    return frame_.at(slot) + frame_.batch * slot.count;
  }
  // The next input's category indices, which go to the last port if the encoding has any.
  int32_t* indices() const {
    return reinterpret_cast<int32_t*>(input(program_.inputs().size() - 1));
  }

  // Valid only inside `take`. Null if the input's window has not filled yet.
  const float* output(size_t port, int64_t batch_index) const {
    const runtime::Slot& slot = program_.outputs()[port];
    return ticks_[batch_index].number + 1 >= window_ ? frame_.at(slot) + batch_index * slot.count
                                                     : nullptr;
  }

  // Call before writing an input. A batch runs in one phase, so this first runs the pending inputs
  // if the new tick differs from them in whether it has been prepared.
  template <class Take>
  void make_room(const Group* group, const Take& take) {
    const bool is_prepared = group && program_.can_prepare() && group->is_prepared();
    const runtime::Phase phase = is_prepared ? runtime::Phase::answer : runtime::Phase::both;
    if (phase != frame_.phase) run(take);
    frame_.phase = phase;
  }

  // Adds the input just written, and runs the batch if it is full. `group` is null if stateless.
  template <class Take>
  void add(int64_t position, Group* group, const Take& take) {
    positions_[frame_.batch] = position;
    ticks_[frame_.batch++] = group ? runtime::Tick{group->state.data(), group->ticks++}
                                   : runtime::Tick{nullptr, window_};
    if (frame_.batch == capacity_) run(take);
  }

  template <class Take>
  void run(const Take& take) {
    if (frame_.batch == 0) return;
    program_.run(frame_);
    for (int64_t i = 0; i < frame_.batch; ++i) take(positions_[i], i);
    frame_.batch = 0;
  }

  // Runs one group's prepare phase alone, so that its sums round as they would in a whole tick.
  void prepare(Group& group) {
    ticks_[0] = {group.state.data(), group.ticks};
    frame_.batch = 1;
    frame_.phase = runtime::Phase::prepare;
    program_.run(frame_);
  }

 private:
  struct alignas(64) CacheLine {
    std::array<float, 16> floats;
  };

  const runtime::Executable& program_;
  const int64_t window_, capacity_;
  runtime::ScratchVector<CacheLine> memory_;
  runtime::Frame frame_;
  std::array<runtime::Tick, most_in_batch> ticks_;
  std::array<int64_t, most_in_batch> positions_;
};

}  // namespace kiln::plan
