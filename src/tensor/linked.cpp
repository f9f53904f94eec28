#include "tensor/linked.h"

#include <ATen/MemoryOverlap.h>
#include <c10/core/CPUAllocator.h>

#include <atomic>

#include "base/error.h"
#include "os/process.h"
#include "tensor/convert.h"

namespace kiln::tensor {
namespace {

// What a linked storage keeps alive: either the q vector or a copy of it.
struct LinkedMemory {
  std::optional<k::Value> vector;
  Tensor copy;
  LinkedMemory* next_dropped = nullptr;
};

// A stack of links for the main thread to release. Pushing allocates nothing, so it cannot fail.
std::atomic<LinkedMemory*> dropped_links = nullptr;

void drop_linked_memory(void* context) {
  auto* memory = static_cast<LinkedMemory*>(context);
  if (!memory->vector || on_main_thread()) {
    delete memory;
    return;
  }
  memory->next_dropped = dropped_links.load();
  while (!dropped_links.compare_exchange_weak(memory->next_dropped, memory)) {
  }
}

bool is_linked(const Tensor& tensor) {
  return tensor.has_storage() && tensor.storage().data_ptr().get_deleter() == drop_linked_memory;
}

}  // namespace

Tensor linked(k::View vector, at::ScalarType type) {
  auto memory = std::make_unique<LinkedMemory>();
  const void* items = vector.data();
  if (on_main_thread()) {
    memory->vector = k::Value::retain(vector);
  } else {
    memory->copy = from_q(vector, "x");
    items = memory->copy.const_data_ptr();
  }
  at::DataPtr data(const_cast<void*>(items), memory.release(), drop_linked_memory, at::kCPU);
  // Resizable, since a resize_ that is refused leaves the tensor larger than its storage.
  const at::Storage storage(at::Storage::use_byte_size_t(), vector.count() * c10::elementSize(type),
                            std::move(data), c10::GetCPUAllocator(), /*resizable=*/true);
  Tensor tensor = at::empty({0}, type).set_(storage, 0, {vector.count()}, {1});
  storage.unsafeGetStorageImpl()->set_throw_on_mutable_data_ptr();
  return tensor;
}

void release_dropped_links() {
  if (!dropped_links.load(std::memory_order_relaxed) || !on_main_thread()) return;
  for (LinkedMemory* memory = dropped_links.exchange(nullptr); memory;) {
    delete std::exchange(memory, memory->next_dropped);
  }
}

Tensor unlinked(const Tensor& tensor) { return is_linked(tensor) ? tensor.clone() : tensor; }

void check_not_linked(const Tensor& tensor) {
  if (is_linked(tensor)) fail(linked_is_read_only);
}

void check_writable(const Tensor& tensor) {
  check_not_linked(tensor);
  at::assert_no_internal_overlap(tensor);
}

}  // namespace kiln::tensor
