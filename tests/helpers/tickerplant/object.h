// Values in the heap of KX's C library, which does all of the tickerplant's encoding and decoding.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "k/capi.h"

namespace tick {

namespace type = kdb::type;

// A q signal, which a synchronous caller receives.
using Error = std::runtime_error;

class Object {
 public:
  // Takes over a reference.
  explicit Object(kdb::K owned);
  Object();  // the generic null
  Object(const Object& other) : object_(other.share()) {}
  Object& operator=(Object other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Object() { kdb::r0(object_); }

  kdb::K get() const { return object_; }
  kdb::K operator->() const { return object_; }
  kdb::K share() const { return kdb::r1(object_); }

  bool is_list() const { return object_->t >= type::list && object_->t <= type::time; }

 private:
  kdb::K object_;
};

using Objects = std::vector<Object>;

Object symbol(const std::string& name);
Object general_list(const Objects& items);
Object item(const Object& list, int64_t index);
Objects items_of(const Object& list);

// A vector of one item for an atom, and otherwise a general list of one item.
Object enlist(const Object& x);

// These signal 'type for any other kind of value.
int64_t integer_of(const Object& x);
std::string text_of(const Object& symbol_or_string);
std::string_view bytes_of(const Object& bytes);

// The keys and values of a dictionary, or the names and columns of a table.
Object keys_of(const Object& x);
Object values_of(const Object& x);

Object make_table(const Object& names, const Objects& columns);
Object column_of(const Object& table, const std::string& name);
int64_t row_count(const Object& table);
Object rows_of(const Object& table, std::span<const int64_t> rows);

// The bytes that each item of a vector of that type takes, or 0 if there is no such type.
size_t item_width(int vector_type);

inline constexpr size_t header_bytes = 8;
enum class Kind : char { async, sync, response };

std::string encode(const Object& x, Kind kind);
std::string encode_error(const std::string& text);

// A response that is an error gives the type -128.
Object decode(std::string_view message);
Object decode_without_header(std::string_view body);

}  // namespace tick
