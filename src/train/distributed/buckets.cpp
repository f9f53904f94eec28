#include "train/distributed/buckets.h"

#include <torch/csrc/autograd/function_hook.h>
#include <torch/csrc/autograd/variable.h>

namespace kiln::train {

struct GradientBuckets::Hook : torch::autograd::PostAccumulateGradHook {
  Hook(GradientBuckets& owner, size_t slot) : owner(owner), slot(slot) {}
  void operator()(const Tensor&) override { owner.note_ready(slot); }

  GradientBuckets& owner;
  size_t slot;
};

GradientBuckets::GradientBuckets(World& world, const Tensors& parameters) : world_(world) {
  constexpr int64_t bucket_bytes = 4 << 20;
  // Gradients tend to come in the reverse of the parameters' order.
  for (const Tensor& parameter : parameters | std::views::reverse) {
    if (!parameter.requires_grad() || !parameter.is_leaf()) continue;
    if (buckets_.empty() || parameter.scalar_type() != slots_.back().parameter.scalar_type() ||
        parameter.device() != slots_.back().parameter.device() ||
        buckets_.back().numbers * parameter.element_size() >= bucket_bytes) {
      buckets_.push_back({.first_slot = slots_.size()});
    }
    Bucket& bucket = buckets_.back();
    slots_.push_back({parameter, buckets_.size() - 1, bucket.numbers});
    bucket.numbers += parameter.numel();
    ++bucket.slots;
  }
  for (Bucket& bucket : buckets_) {
    bucket.flat = at::zeros({bucket.numbers + static_cast<int64_t>(bucket.slots)},
                            slots_[bucket.first_slot].parameter.options());
  }
}

GradientBuckets::~GradientBuckets() {
  try {
    if (is_open_) drain();
  } catch (const std::exception& error) {
    world_.close(error.what());
  }
}

Tensor GradientBuckets::slice_of(const Slot& slot) const {
  return buckets_[slot.bucket]
      .flat.narrow(0, slot.offset, slot.parameter.numel())
      .view(slot.parameter.sizes());
}

void GradientBuckets::open() {
  is_open_ = true;
  sent_ = 0;
  for (Bucket& bucket : buckets_) bucket.missing = bucket.slots;
  for (size_t i = 0; i < slots_.size(); ++i) {
    torch::autograd::impl::set_post_acc_grad_hooks(slots_[i].parameter,
                                                   std::make_unique<Hook>(*this, i));
  }
}

void GradientBuckets::note_ready(size_t slot) {
  const std::scoped_lock lock(mutex_);
  --buckets_[slots_[slot].bucket].missing;
  // All the ranks must send the buckets in the same order.
  while (sent_ < buckets_.size() && buckets_[sent_].missing == 0) send_next();
}

void GradientBuckets::send_next() {
  const at::NoGradGuard no_grad;
  const Bucket& bucket = buckets_[sent_++];
  world_.transfer([&](Group& group) {
    const Tensor marks = bucket.flat.narrow(0, bucket.numbers, bucket.slots).fill_(1);
    for (size_t i = 0; i < bucket.slots; ++i) {
      const Slot& slot = slots_[bucket.first_slot + i];
      if (const Tensor& gradient = slot.parameter.grad(); gradient.defined()) {
        slice_of(slot).copy_(gradient.is_sparse() ? gradient.to_dense() : gradient);
      } else {
        slice_of(slot).zero_();
        marks[static_cast<int64_t>(i)].zero_();
      }
    }
    const Tensor& flat = bucket.flat;
    waits_.push_back(
        group.start_all_reduce(flat.is_complex() ? at::view_as_real(flat) : flat, Reduction::sum));
  });
}

void GradientBuckets::drain() {
  is_open_ = false;
  for (const Slot& slot : slots_)
    torch::autograd::impl::set_post_acc_grad_hooks(slot.parameter, {});
  while (sent_ < buckets_.size()) send_next();
  world_.transfer([&](Group&) {
    for (const Group::Wait& wait : std::exchange(waits_, {})) wait();
  });
}

void GradientBuckets::close() {
  drain();
  const at::NoGradGuard no_grad;
  for (size_t i = 0; i < slots_.size(); ++i) {
    const Slot& slot = slots_[i];
    const Bucket& bucket = buckets_[slot.bucket];
    Tensor& gradient = slot.parameter.mutable_grad();
    if (gradient.defined() && !gradient.is_sparse()) {
      gradient.copy_(slice_of(slot));
    } else if (bucket.flat[bucket.numbers + static_cast<int64_t>(i - bucket.first_slot)]
                   .is_nonzero()) {
      gradient = at::empty_like(slot.parameter).copy_(slice_of(slot));
    }
  }
}

}  // namespace kiln::train
