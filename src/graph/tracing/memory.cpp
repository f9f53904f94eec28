#include "graph/tracing/memory.h"

namespace kiln::graph {
namespace {

constexpr Address unknown_value = -2;

const c10::StorageImpl* storage_of(const Tensor& tensor) {
  const bool has_one = tensor.defined() && tensor.layout() == at::kStrided && tensor.has_storage();
  return has_one ? tensor.storage().unsafeGetStorageImpl() : nullptr;
}

int64_t elements_in_storage(const Tensor& tensor) {
  return static_cast<int64_t>(tensor.storage().nbytes() / tensor.element_size());
}

Tensor viewed_as(const Tensor& addresses, const Tensor& tensor) {
  return addresses.as_strided(tensor.sizes(), tensor.strides(), tensor.storage_offset());
}

}  // namespace

bool TracedMemory::is_traced(const Tensor& tensor) const {
  const auto found = storages_.find(storage_of(tensor));
  return found != storages_.end() && found->second.addresses.defined();
}

Tensor TracedMemory::read(const Tensor& tensor) const {
  const Contents& contents = storages_.at(storage_of(tensor));
  if (contents.type != tensor.scalar_type() || tensor.is_neg()) {
    throw Unsupported("views a tensor as another type");
  }
  Tensor addresses = viewed_as(contents.addresses, tensor);
  if (addresses.eq(unknown_value).any().item<bool>()) {
    throw Unsupported("reads a tensor that was changed in place by untraced code");
  }
  return addresses;
}

TracedMemory::Contents& TracedMemory::contents_of(const Tensor& tensor) {
  const c10::StorageImpl* key = storage_of(tensor);
  if (!key || tensor.is_complex() || !tensor.is_cpu()) {
    throw Unsupported("makes a tensor that is not dense, real and on the CPU");
  }
  return storages_.try_emplace(key, Contents{tensor.storage(), tensor.scalar_type()}).first->second;
}

void TracedMemory::write(const Tensor& tensor, const Tensor& addresses) {
  Contents& contents = contents_of(tensor);
  if (contents.type != tensor.scalar_type()) throw Unsupported("views a tensor as another type");
  contents.addresses = contents.addresses.defined()
                           ? contents.addresses.clone()
                           : at::full({elements_in_storage(tensor)}, unknown_value, at::kLong);
  viewed_as(contents.addresses, tensor).copy_(addresses);
}

void TracedMemory::invalidate(const Tensor& tensor) {
  contents_of(tensor).addresses = at::full({elements_in_storage(tensor)}, unknown_value, at::kLong);
}

void TracedMemory::note_made(const Tensor& tensor, bool is_blank) {
  if (const c10::StorageImpl* key = storage_of(tensor)) {
    storages_.try_emplace(key, Contents{tensor.storage(), tensor.scalar_type(), {}, is_blank});
  }
}

bool TracedMemory::is_blank(const Tensor& tensor) const {
  const auto found = storages_.find(storage_of(tensor));
  return found != storages_.end() && found->second.is_blank;
}

void TracedMemory::prepare_write(const Tensor& tensor, bool keeps_values, Builder& builder) {
  if (!storages_.contains(storage_of(tensor))) {
    throw Unsupported("writes to a tensor that outlasts the call");
  }
  contents_of(tensor).is_blank = false;
  if (!keeps_values || is_traced(tensor)) return;
  const Tensor all = tensor.detach().as_strided({elements_in_storage(tensor)}, {1}, 0);
  contents_of(tensor).addresses =
      builder.constant(all, holds_indices(tensor.scalar_type())).addresses;
}

}  // namespace kiln::graph
