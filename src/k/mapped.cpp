#include "k/mapped.h"

#include <atomic>
#include <unordered_map>

#include "base/error.h"
#include "k/workspace.h"
#include "os/process.h"

namespace kiln::k {
namespace {

struct ReadLists {
  // In the order of reading. Each is retained so that its address, the key of `items`, is not
  // reused.
  std::vector<Value> lists;
  std::unordered_map<kdb::K, std::vector<Value>> items;
};

thread_local ReadLists read_lists;

// The total over all threads. While it is 0, as it nearly always is, a call can skip the lookup of
// thread-local storage.
std::atomic<int64_t> read_list_count = 0;

size_t lists_on_this_thread() {
  return read_list_count.load(std::memory_order_relaxed) == 0 ? 0 : read_lists.lists.size();
}

}  // namespace

Value item_of(View list, int64_t index) {
  if (!list.is_mapped_list()) return Value::retain(list.child(index));
  // Older hosts lack `vi`, and would not load a library that imported it.
  static const auto vi = reinterpret_cast<decltype(&kdb::vi)>(host_function("vi"));
  if (!vi) fail("this version of q cannot read a list mapped from disk: copy it with -9!-8!");
  Value item = Value::adopt(kdb::ee(vi(list.raw(), index)));
  if (item.view().type() == type::error) fail("q cannot read item ", index, " of a mapped list");
  // q may have copied the item to its heap.
  count_in_workspace(footprint_of(item).bytes);
  return item;
}

MappedItemScope::MappedItemScope() : outer_lists_(lists_on_this_thread()) {}

MappedItemScope::~MappedItemScope() {
  while (lists_on_this_thread() > outer_lists_) {
    read_lists.items.erase(read_lists.lists.back().view().raw());
    read_lists.lists.pop_back();
    --read_list_count;
  }
}

View View::mapped_child(int64_t index) const {
  const auto found = read_lists.items.find(object_);
  if (found != read_lists.items.end()) return found->second.at(index);
  std::vector<Value> items;
  items.reserve(count());
  for (int64_t i = 0; i < count(); ++i) items.push_back(item_of(*this, i));
  read_lists.lists.push_back(Value::retain(*this));
  ++read_list_count;
  return (read_lists.items[object_] = std::move(items)).at(index);
}

}  // namespace kiln::k
