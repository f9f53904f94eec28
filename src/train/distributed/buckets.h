// Adds up the ranks' gradients while the backward pass is still making them.
//
// c10d's Reducer is not used: it needs a backward pass on every rank, which one with no rows does
// not have, and it cannot be brought back into step after an error.
#pragma once

#include <mutex>

#include "train/distributed/world.h"

namespace kiln::train {

class GradientBuckets {
 public:
  // Every rank must give parameters of the same shapes, dtypes and kinds of device.
  GradientBuckets(World& world, const Tensors& parameters);
  // Sends what a failed pass still owes, so that no rank is left waiting for it.
  ~GradientBuckets();

  // Goes before the backward pass. From then on, each bucket is sent as soon as it is full.
  void open();
  // Goes after it, and replaces each gradient with the sum. One that no rank has stays undefined.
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
    // The gradients end to end, and then for each a number that is 0 if no rank had it.
    Tensor flat;
  };
  struct Hook;

  void note_ready(size_t slot);
  void send_next();
  void drain();
  Tensor place_of(const Slot& slot) const;

  World& world_;
  std::vector<Slot> slots_;
  std::vector<Bucket> buckets_;
  std::mutex mutex_;  // autograd has a thread for each GPU
  bool is_open_ = false;
  size_t sent_ = 0;
  std::vector<Group::Wait> waits_;
};

}  // namespace kiln::train
