#include "train/upload.h"

#include <c10/core/Event.h>
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>

namespace kiln::train {

data::Batch uploaded(data::Batch batch, at::Device device) {
  if (!device.is_cuda()) return batch;
  std::vector<Tensor*> moving;
  for (Tensors* side : {&batch.inputs, &batch.targets}) {
    for (Tensor& part : *side) {
      if (!part.defined() || !part.is_cpu() || part.is_sparse() || part.requires_grad()) continue;
      moving.push_back(&part);
    }
  }
  if (moving.empty()) return batch;

  const c10::impl::VirtualGuardImpl backend(device.type());
  const c10::Stream working = backend.getStream(device);
  // Always the same stream, since the caching allocator keeps a separate pool for each stream.
  static thread_local std::optional<c10::Stream> copying;
  if (!copying || copying->device() != device) copying = backend.getStreamFromGlobalPool(device);
  const c10::Stream stream = *copying;
  const c10::StreamGuard on_stream(stream);
  for (Tensor* part : moving) {
    const Tensor pinned = at::empty(part->sizes(), part->options().pinned_memory(true));
    *part = pinned.copy_(*part).to(device, part->scalar_type(), /*non_blocking=*/true);
    part->record_stream(working);
  }
  c10::Event copied(device.type());
  copied.record(stream);
  copied.block(working);
  return batch;
}

}  // namespace kiln::train
