// All-reduces gradients in buckets during the backward pass, as DistributedDataParallel does.
//
// c10d's Reducer is not used: it needs a backward pass on every rank, but a rank with no rows runs
// none, and the Reducer cannot be resynchronised after an error.
#pragma once

#include <mutex>

#include "train/distributed/world.h"

namespace kiln::train {

class GradientBuckets {
 public:
  // Every rank must give parameters of the same shapes, dtypes and kinds of device.
  GradientBuckets(World& world, const Tensors& parameters);
  // Sends the buckets that a failed pass left unsent, so that no rank is left waiting for them.
  ~GradientBuckets();

  // Call before the backward pass. From then on, each bucket is sent as soon as it is full.
  void open();
  // Call after the backward pass. Replaces each gradient with its sum over the ranks. A gradient
  // that no rank has stays undefined.
  void close();

 private:
  struct Slot {
    Tensor parameter;
    size_t bucket;
    int64_t offset;
  };
  struct Bucket {
    size_t first_slot, slots = 0, missing = 0;
    int64_t numbers = 0;
    // The flattened gradients, and then a flag for each, which sums to 0 if no rank had it.
    Tensor flat;
  };
  struct Hook;

  void note_ready(size_t slot);
  void send_next();
  void drain();
  Tensor slice_of(const Slot& slot) const;

  World& world_;
  std::vector<Slot> slots_;
  std::vector<Bucket> buckets_;
  std::mutex mutex_;  // autograd has a thread for each GPU
  bool is_open_ = false;
  size_t sent_ = 0;
  std::vector<Group::Wait> waits_;
};

}  // namespace kiln::train
