// Ownership of K objects: a View borrows one, and a Value owns a reference.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "k/capi.h"

namespace kiln::k {

namespace type = kdb::type;

class View {
 public:
  explicit View(kdb::K object) : object_(object) {}

  kdb::K raw() const { return object_; }
  int type() const { return object_->t; }

  bool is_atom() const { return type() < 0; }
  // What `get` gives for a nested list on disk. It reads as any other general list does.
  bool is_mapped_list() const { return type() >= type::anymap && type() < type::table; }
  bool is_general_list() const { return type() == type::list || is_mapped_list(); }
  bool is_simple_list() const { return type() > type::list && type() <= type::time; }
  bool is_list() const { return is_general_list() || is_simple_list(); }
  bool is_empty_list() const { return is_list() && object_->n == 0; }
  bool is_dictionary() const { return type() == type::dictionary; }
  bool is_table() const { return type() == type::table; }
  // The generic null, which is also what f[] passes.
  bool is_null() const { return type() == type::unary && object_->g == 0; }
  // f[] or f()
  bool is_nothing() const { return is_null() || (is_general_list() && object_->n == 0); }
  // The form of ktorch's handles, which are freed by hand: a general list of one long.
  bool is_boxed_long() const {
    return type() == type::list && object_->n == 1 && child(0).type() == -type::int64;
  }

  // The count of a list, and 1 for anything else.
  int64_t count() const { return is_list() ? object_->n : 1; }
  // Unchecked: an item of a general list.
  View child(int64_t index) const {
    if (is_mapped_list()) [[unlikely]] {
      return mapped_child(index);
    }
    return View(kdb::items<kdb::K>(object_)[index]);
  }
  // Unchecked: the halves of a dictionary, or the names and columns of a table.
  View keys() const { return (is_table() ? View(object_->k) : *this).child(0); }
  View values() const { return (is_table() ? View(object_->k) : *this).child(1); }
  // The bytes of an atom or a simple list.
  const void* data() const {
    if (is_atom() && type() != -type::guid) return &object_->j;
    return kdb::items<char>(object_);
  }

  // Each reader checks the type, and is empty if it does not fit. Shorts and ints widen to longs,
  // and all numbers to floats, keeping their nulls and infinities.
  std::optional<bool> boolean() const;
  std::optional<int64_t> integer() const;
  std::optional<double> number() const;
  std::optional<std::string> symbol() const;
  std::optional<std::string> string() const;
  // These take an atom as a list of one, and () as a list of none.
  std::optional<std::vector<int64_t>> integers() const;
  std::optional<std::vector<double>> numbers() const;
  std::optional<std::vector<std::string>> symbols() const;

 private:
  View mapped_child(int64_t index) const;

  kdb::K object_;
};

using Views = std::span<const View>;

class Value {
 public:
  // Takes over the caller's reference, and counts the object against -w (`k/workspace.h`).
  static Value adopt(kdb::K object);
  // Adds a reference.
  static Value retain(View view) { return Value(kdb::r1(view.raw())); }

  Value(Value&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Value& operator=(Value&& other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Value() {
    if (object_) kdb::r0(object_);
  }

  View view() const { return View(object_); }
  operator View() const { return view(); }
  [[nodiscard]] kdb::K release() && { return std::exchange(object_, nullptr); }

 private:
  explicit Value(kdb::K object) : object_(object) {}

  kdb::K object_;
};

// Bytes in one item of a simple list of this type.
size_t item_size(int type);

// q's match (~) without its comparison tolerance, for the types that options can hold.
bool identical(View left, View right);

// For error messages: "the long 3", "a list of 2 floats".
std::string describe(View value);

}  // namespace kiln::k
