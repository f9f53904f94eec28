#include "api/handles.h"

#include <c10/util/flat_hash_map.h>

#include <atomic>
#include <chrono>
#include <mutex>

#include "k/build.h"

namespace kiln::api::handles {
namespace {

struct HandleTable {
  std::mutex mutex;
  ska::flat_hash_map<int64_t, Handle> live;
  // Starting from the clock makes a handle saved by an earlier process stale as well.
  std::atomic<int64_t> next_id = std::chrono::system_clock::now().time_since_epoch().count();
};

// Never destroyed: q may drop a handle at exit, and libtorch may be gone by then.
HandleTable& handle_table() {
  static auto* table = new HandleTable;
  return *table;
}

// A foreign object's two slots hold its destructor and, in place of a pointer, the id.
kdb::K release_foreign(kdb::K foreign) noexcept {
  release(kdb::items<int64_t>(foreign)[1]);
  return nullptr;
}

using Destructor = decltype(&release_foreign);

k::Value foreign_handle(int64_t id) {
  const kdb::K foreign = kdb::knk(2, release_foreign, id);
  foreign->t = k::type::foreign;
  return k::Value::adopt(foreign);
}

}  // namespace

std::optional<int64_t> id_in(k::View value) {
  if (value.is_boxed_long()) return value.child(0).raw()->j;
  // Functions from 2: are foreign objects too, as are other libraries' handles.
  kdb::K raw = value.raw();
  if (raw->t != k::type::foreign || raw->n != 2) return std::nullopt;
  if (kdb::items<Destructor>(raw)[0] != release_foreign) return std::nullopt;
  return kdb::items<int64_t>(raw)[1];
}

std::optional<Handle> find(int64_t id) {
  HandleTable& table = handle_table();
  const std::scoped_lock lock(table.mutex);
  const auto found = table.live.find(id);
  return found == table.live.end() ? std::nullopt : std::optional(found->second);
}

k::Value create(Object object, Ownership ownership) {
  HandleTable& table = handle_table();
  auto shared = std::make_shared<Object>(std::move(object));
  const int64_t id = table.next_id++;
  // The q value is made first, since q's memory limit (-w) may refuse it.
  k::Value handle = ownership == Ownership::automatic
                        ? foreign_handle(id)
                        : k::Value::adopt(kdb::knk(1, k::integer(id).release()));
  const std::scoped_lock lock(table.mutex);
  table.live.emplace(id, Handle{id, ownership, std::move(shared)});
  return handle;
}

Tensor tensor_in(k::View value) {
  const auto id = id_in(value);
  if (!id) return {};
  HandleTable& table = handle_table();
  const std::scoped_lock lock(table.mutex);
  const auto found = table.live.find(*id);
  if (found == table.live.end()) return {};
  const auto* tensor = std::get_if<Tensor>(found->second.object.get());
  return tensor ? *tensor : Tensor();
}

bool release(int64_t id) {
  HandleTable& table = handle_table();
  std::unique_lock lock(table.mutex);
  const auto found = table.live.find(id);
  if (found == table.live.end()) return false;
  const auto removed = std::move(found->second.object);
  table.live.erase(found);
  lock.unlock();  // before the object is destroyed, which can take long
  return true;
}

std::vector<Handle> all() {
  HandleTable& table = handle_table();
  std::vector<Handle> result;
  const std::scoped_lock lock(table.mutex);
  result.reserve(table.live.size());
  for (const auto& [id, handle] : table.live) result.push_back(handle);
  std::ranges::sort(result, {}, &Handle::id);
  return result;
}

}  // namespace kiln::api::handles
