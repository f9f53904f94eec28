#include "core/value.h"

#include <malloc.h>
#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <unordered_set>

#include "core/function.h"
#include "core/types.h"
#include "core/workspace.h"

namespace q {
namespace {

constexpr Count header_bytes = sizeof(kdb::Object);

constexpr Count objects_between_checks = 4096;

Value allocate(int type, Count item_bytes) {
  auto* object = static_cast<K>(std::malloc(header_bytes + item_bytes));
  if (!object) fail("wsfull");
  *object = {};
  object->j = 0;
  object->t = static_cast<signed char>(type);
  const Count live = add_to_workspace(object, item_bytes);
  Value value = Value::adopt(object);
  // Small objects are not checked one by one, but enough of them can still fill the memory.
  if (live % objects_between_checks == 0) check_room(1, header_bytes);
  return value;
}

void deallocate(K object) {
  remove_from_workspace(object);
  std::free(object);
}

bool has_parts(int type) {
  return type == type::list || type == type::anymap || type == type::dictionary ||
         (type >= type::projection && type <= type::each_left);
}

// Frees what an object holds outside its parts.
void finalise(K object) {
  if (object->t == type::lambda) {
    delete *kdb::items<Lambda*>(object);
  } else if (object->t == type::foreign && object->n == 2) {
    if (const auto destructor = *kdb::items<void (*)(K)>(object)) destructor(object);
  }
}

uintptr_t find_stack_floor() {
  constexpr size_t most_used = size_t{64} << 20;
  pthread_attr_t attributes;
  void* bottom = nullptr;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) {
    return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - (size_t{1} << 20);
  }
  pthread_attr_getstack(&attributes, &bottom, &size);
  pthread_attr_destroy(&attributes);
  // A quarter of the stack is kept for extensions, which do not check it.
  return reinterpret_cast<uintptr_t>(bottom) + size - std::min(size / 4 * 3, most_used);
}

struct TextHash {
  using is_transparent = void;
  size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
};

}  // namespace

void fail(std::string_view message) { throw Error{std::string(message)}; }

void check_stack() {
  thread_local const uintptr_t floor = find_stack_floor();
  if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < floor) fail("stack");
}

Symbol intern(std::string_view text) {
  static std::mutex mutex;
  // Never freed: an extension's static objects may hold symbols until the process ends.
  static auto* symbols = new std::unordered_set<std::string, TextHash, std::equal_to<>>;
  text = text.substr(0, text.find('\0'));
  const std::lock_guard lock(mutex);
  const auto found = symbols->find(text);
  return (found == symbols->end() ? symbols->emplace(text).first : found)->c_str();
}

Symbol empty_symbol() {
  static const Symbol empty = intern("");
  return empty;
}

// Frees without recursion, by pointer reversal: the slot of the part being freed holds its parent.
void destroy(K object) noexcept {
  K parent = nullptr;
  while (object) {
    if (object->t == type::table) {
      K dictionary = object->k;
      deallocate(object);
      if (dictionary && drop_reference(dictionary)) {
        object = dictionary;
        continue;
      }
    } else if (has_parts(object->t) && object->n > 0) {
      K& slot = kdb::items<K>(object)[--object->n];
      if (slot && drop_reference(slot)) {
        K part = std::exchange(slot, parent);
        parent = std::exchange(object, part);
      }
      continue;
    } else {
      finalise(object);
      deallocate(object);
    }
    object = parent;
    if (object) parent = kdb::items<K>(object)[object->n];
  }
}

Value new_atom(int type) {
  if (type != -type::guid) return allocate(type, 0);
  Value guid = allocate(type, sizeof(Guid));
  guid->n = 1;
  *guid.data<Guid>() = {};
  return guid;
}

Value new_vector(int type, Count count) {
  const Count width = item_width(type);
  if (count < 0 || count > 8) check_room_for_block(count, width);
  Value vector = allocate(type, count * width);
  vector->n = count;
  if (type == type::list || type > type::enumeration) std::fill_n(vector.data<K>(), count, nullptr);
  if (type == type::symbol) std::fill_n(vector.data<Symbol>(), count, empty_symbol());
  return vector;
}

void grow(Value& list, Count count) {
  const Count width = item_width(list.type());
  const Count before = list.size();
  const Count capacity =
      (static_cast<Count>(malloc_usable_size(list.get())) - header_bytes) / width;
  enlarge_in_workspace(list.get(), count, width);
  if (count > capacity) {
    const Count wanted = std::max(count, before + before / 2);
    K object = list.release();
    auto* moved = static_cast<K>(std::realloc(object, header_bytes + wanted * width));
    list = Value::adopt(moved ? moved : object);
    if (!moved) fail("wsfull");
  }
  if (list.is(type::list)) std::fill_n(list.data<K>() + before, count - before, nullptr);
  list->n = count;
}

Value string(std::string_view text, int item_type) {
  Value result = new_vector(item_type, text.size());
  std::ranges::copy(text, result.data<char>());
  return result;
}

}  // namespace q
