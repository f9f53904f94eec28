#include "io/pytorch_legacy.h"

#include <map>

#include "io/pytorch_zip.h"
#include "tensor/memory.h"

namespace kiln::io {
namespace {

// Each storage is its count of elements, in eight bytes, and then those elements.
class LegacyStorages {
 public:
  // `keys` lists the storages in the order in which they lie, from `position` on.
  LegacyStorages(std::istream& stream, uint64_t position, const Pickled& keys,
                 const Pickle& content)
      : stream_(stream) {
    const uint64_t file_size = stream_size(stream);
    const std::map<std::string_view, const Pickled*> ids = ids_by_key(content);
    for (const Pickled* key : keys.items) {
      const auto id = ids.find(key->text);
      if (id == ids.end()) fail("it is corrupt: it lists a storage that nothing uses");
      const uint64_t unit = element_size(id->second->items[1]->text);
      uint64_t count = 0;
      read(position, &count, sizeof count);
      position += sizeof count;
      if (count != static_cast<uint64_t>(id->second->items[4]->integer)) {
        fail("it is corrupt: a storage has another size than its tensors expect");
      }
      if (count > (file_size - position) / unit) fail("it is truncated");
      extents_[key->text] = {position, count * unit};
      position += count * unit;
    }
  }

  Tensor bytes(std::string_view key) const {
    const auto extent = extents_.find(key);
    if (extent == extents_.end()) fail("it is corrupt: a storage is missing");
    Tensor bytes = at::empty({static_cast<int64_t>(extent->second.size)}, at::kByte);
    read(extent->second.position, bytes.data_ptr(), extent->second.size);
    return bytes;
  }

 private:
  struct Extent {
    uint64_t position, size;
  };

  // An id is ("storage", class, key, device, elements, view). Those inside objects that are passed
  // over are needed too, to find where the next storage starts.
  static std::map<std::string_view, const Pickled*> ids_by_key(const Pickle& content) {
    std::map<std::string_view, const Pickled*> ids;
    for (const Pickled& value : content.values()) {
      if (value.type != Pickled::Type::persistent) continue;
      const Pickled& id = *value.items[0];
      if (id.items.size() < 6 || id.items[0]->text != "storage") continue;
      if (id.items[5]->type != Pickled::Type::other) {
        fail("it has a view of a storage, from PyTorch 0.4 or earlier; load it and save it again");
      }
      ids.emplace(id.items[2]->text, &id);
    }
    return ids;
  }

  static uint64_t element_size(std::string_view storage_class) {
    if (storage_class == "torch.QInt32Storage") return sizeof(int32_t);
    return at::elementSize(pytorch_dtype_named(storage_class).value_or(at::kByte));
  }

  void read(uint64_t position, void* bytes, uint64_t count) const {
    stream_.seekg(static_cast<std::streamoff>(position));
    if (!stream_.read(static_cast<char*>(bytes), static_cast<std::streamsize>(count))) {
      fail("it is truncated");
    }
  }

  std::istream& stream_;
  std::map<std::string_view, Extent> extents_;
};

bool is_little_endian(const Pickled& system) {
  for (size_t i = 0; i + 1 < system.items.size(); i += 2) {
    if (system.items[i]->text == "little_endian") return system.items[i + 1]->integer == 1;
  }
  return false;
}

}  // namespace

// A legacy file starts with this magic number, pickled.
bool starts_as_legacy_pytorch(std::string_view start) {
  return start.starts_with('\x80') &&
         start.find("\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19") != std::string_view::npos;
}

PickledTensors read_legacy_pytorch(std::istream& stream) {
  const uint64_t file_size = stream_size(stream);
  check_fits_in_memory(static_cast<double>(file_size), "its content");
  // A pickle's length is known only once it has been read.
  const std::string start = first_bytes(stream, std::min<uint64_t>(file_size, max_zip_description));
  size_t position = 0;
  const auto next_pickle = [&] {
    auto pickle = std::make_unique<Pickle>(std::string_view(start).substr(position));
    position += pickle->size();
    return pickle;
  };
  next_pickle();  // the number that marks the format
  if (next_pickle()->root().integer != 1001) fail("it is corrupt: its version is unknown");
  if (!is_little_endian(next_pickle()->root())) fail("it was not saved on a little-endian machine");
  const auto content = next_pickle();
  const auto keys = next_pickle();
  const LegacyStorages storages(stream, position, keys->root(), *content);
  return pickled_tensors(*content, std::bind_front(&LegacyStorages::bytes, &storages), file_size);
}

}  // namespace kiln::io
