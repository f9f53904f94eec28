// The owning handle on a K object, and the things every other file needs: symbols and errors.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "k/capi.h"

namespace q {

using kdb::Guid;
using kdb::K;
using Count = int64_t;
using Symbol = const char*;  // interned, so equal symbols are equal pointers

namespace type {
using namespace kdb::type;
inline constexpr int binary = 102;
inline constexpr int iterator = 103;
inline constexpr int projection = 104;
inline constexpr int composition = 105;
inline constexpr int each = 106;
inline constexpr int over = 107;
inline constexpr int scan = 108;
inline constexpr int each_prior = 109;
inline constexpr int each_right = 110;
inline constexpr int each_left = 111;
}  // namespace type

enum class Attribute : char { none, sorted, unique, parted, grouped };

// A q signal.
struct Error {
  std::string message;
  std::string trace;  // the script lines it passed through, innermost first
  size_t offset = 0;  // of a parse error, within its statement
};

[[noreturn]] void fail(std::string_view message);

// Signals 'stack when little of this thread's stack is left. Every recursion calls it.
void check_stack();

// Set from a signal handler or another thread; loops and calls then signal 'stop.
inline std::atomic<bool> interrupted = false;
inline void check_interrupt() {
  if (interrupted.load(std::memory_order_relaxed) && interrupted.exchange(false)) fail("stop");
}

Symbol intern(std::string_view text);
Symbol empty_symbol();

void destroy(K object) noexcept;

// Gives up one reference, and says whether it was the last.
inline bool drop_reference(K object) noexcept {
  const std::atomic_ref<int32_t> owners(object->r);
  return owners.load(std::memory_order_acquire) == 0 ||
         owners.fetch_sub(1, std::memory_order_acq_rel) == 0;
}

// Has the layout of a bare K, so that the items of a general list can be viewed as Values. An empty
// Value holds no object, and comments call it "nothing".
class Value {
 public:
  Value() = default;
  Value(const Value& other) noexcept : object_(other.object_) {
    if (object_) std::atomic_ref<int32_t>(object_->r).fetch_add(1, std::memory_order_relaxed);
  }
  Value(Value&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Value& operator=(Value other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Value() {
    if (object_ && drop_reference(object_)) destroy(object_);
  }

  static Value adopt(K object) {
    Value value;
    value.object_ = object;
    return value;
  }
  static Value retain(K object) {
    if (object) std::atomic_ref<int32_t>(object->r).fetch_add(1, std::memory_order_relaxed);
    return adopt(object);
  }
  K release() { return std::exchange(object_, nullptr); }
  K get() const { return object_; }
  K operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }

  // A list read from a file has type 77h for `type` and for extensions, and otherwise acts as
  // general.
  bool is_mapped() const { return object_->t == type::anymap; }
  int type() const { return is_mapped() ? type::list : object_->t; }
  int item_type() const { return type() < 0 ? -type() : type(); }
  bool is(int wanted) const { return type() == wanted; }
  bool is_scalar() const { return type() < 0; }
  bool is_vector() const { return type() > 0 && type() <= type::enumeration; }
  // "Flat" means an atom of data or a simple vector: a value with no nested parts.
  bool is_flat() const { return is_scalar() || is_vector(); }
  bool is_array() const { return is(type::list) || is_vector(); }
  bool is_list() const { return is_array() || is(type::table); }
  bool is_function() const { return type() >= type::lambda; }
  bool is_atom() const { return is_scalar() || is_function(); }
  bool is_identity() const { return is(type::unary) && object_->g == 0; }
  bool is_shared() const { return std::atomic_ref<int32_t>(object_->r).load() != 0; }

  Attribute attribute() const { return static_cast<Attribute>(object_->u); }
  void set_attribute(Attribute attribute) const { object_->u = static_cast<char>(attribute); }

  // A scalar is viewed as a vector of one item.
  Count size() const { return is_scalar() ? 1 : object_->n; }
  template <class Item>
  Item* data() const {
    const bool in_header = is_scalar() && !is(-type::guid);
    return reinterpret_cast<Item*>(in_header ? static_cast<void*>(&object_->j) : object_ + 1);
  }
  template <class Item>
  std::span<Item> items() const {
    return {data<Item>(), static_cast<size_t>(size())};
  }
  std::string_view text() const { return {data<char>(), static_cast<size_t>(size())}; }

  // A part (a child object) of a general list, a dictionary or a function built from other values.
  Value& operator[](Count index) const { return reinterpret_cast<Value*>(object_ + 1)[index]; }

 private:
  K object_ = nullptr;
};
static_assert(sizeof(Value) == sizeof(K));

using Arguments = std::span<const Value>;

// A zeroed object of any type that is only a header. A guid atom also has its 16 bytes.
Value new_atom(int type);

// An object followed by `count` items. Parts start empty, symbols null, and numbers uninitialised.
Value new_vector(int type, Count count);

// Lengthens an unshared list, leaving room to lengthen it again. New parts are empty.
void grow(Value& list, Count count);

// Signals 'wsfull unless that many items of that size could be allocated.
void check_room(Count count, Count item_bytes);

template <class Item>
Value atom_of(int item_type, Item item) {
  Value atom = new_atom(-item_type);
  *atom.data<Item>() = item;
  return atom;
}
inline Value boolean(bool value) { return atom_of<uint8_t>(type::boolean, value); }
inline Value character(char value) { return atom_of(type::character, value); }
inline Value int32(int32_t value) { return atom_of(type::int32, value); }
inline Value int64(int64_t value) { return atom_of(type::int64, value); }
inline Value float64(double value) { return atom_of(type::float64, value); }
inline Value symbol(std::string_view text) { return atom_of(type::symbol, intern(text)); }
inline Value identity() { return new_atom(type::unary); }
inline Value empty_list() { return new_vector(type::list, 0); }
Value string(std::string_view text, int item_type = type::character);

}  // namespace q
