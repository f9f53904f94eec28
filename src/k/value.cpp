#include "k/value.h"

#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/error.h"
#include "k/workspace.h"

namespace kiln::k {
namespace {

struct TypeFacts {
  const char* name;
  size_t size;
};

constexpr std::array<TypeFacts, type::time + 1> type_facts{{
    {"item", 8},     {"boolean", 1},  {"guid", 16},     {"item", 0},   {"byte", 1},
    {"short", 2},    {"int", 4},      {"long", 8},      {"real", 4},   {"float", 8},
    {"char", 1},     {"symbol", 8},   {"timestamp", 8}, {"month", 4},  {"date", 4},
    {"datetime", 8}, {"timespan", 8}, {"minute", 4},    {"second", 4}, {"time", 4},
}};

template <class Item>
Item item_at(View value, int64_t index) {
  return static_cast<const Item*>(value.data())[index];
}

template <class Narrow>
int64_t widened(Narrow value) {
  constexpr int64_t infinity = std::numeric_limits<int64_t>::max();
  if (value == std::numeric_limits<Narrow>::min()) return kdb::null_long;
  if (value == std::numeric_limits<Narrow>::max()) return infinity;
  return value == -std::numeric_limits<Narrow>::max() ? -infinity : value;
}

std::optional<int64_t> integer_at(View value, int64_t index) {
  switch (std::abs(value.type())) {
    case type::int16:
      return widened(item_at<int16_t>(value, index));
    case type::int32:
      return widened(item_at<int32_t>(value, index));
    case type::int64:
      return item_at<int64_t>(value, index);
    default:
      return std::nullopt;
  }
}

std::optional<double> number_at(View value, int64_t index) {
  if (std::abs(value.type()) == type::real) return item_at<float>(value, index);
  if (std::abs(value.type()) == type::float64) return item_at<double>(value, index);
  const auto integer = integer_at(value, index);
  if (!integer) return std::nullopt;
  if (*integer == kdb::null_long) return std::nan("");
  const bool infinite = std::abs(*integer) == std::numeric_limits<int64_t>::max();
  return infinite ? std::copysign(HUGE_VAL, *integer) : static_cast<double>(*integer);
}

std::optional<std::string> symbol_at(View value, int64_t index) {
  if (std::abs(value.type()) != type::symbol) return std::nullopt;
  return item_at<const char*>(value, index);
}

template <class Item>
std::optional<std::vector<Item>> read_all(View value, std::optional<Item> (*read)(View, int64_t)) {
  if (value.is_boxed_long()) return std::nullopt;
  std::vector<Item> items;
  for (int64_t i = 0; i < value.count(); ++i) {
    std::optional<Item> item;
    if (!value.is_general_list()) {
      item = read(value, i);
    } else if (value.child(i).is_atom()) {
      item = read(value.child(i), 0);
    }
    if (!item) return std::nullopt;
    items.push_back(std::move(*item));
  }
  return items;
}

std::string describe_atom(View atom) {
  if (-atom.type() > type::time) return "an enumerated symbol";
  const std::string name = type_facts[-atom.type()].name;
  if (const auto flag = atom.boolean()) return text("the boolean ", *flag, "b");
  if (const auto symbol = atom.symbol()) return text("the symbol `", symbol->substr(0, 80));
  const auto number = atom.number();
  if (!number) return "a " + name;
  if (std::isnan(*number)) return "a null " + name;
  if (std::isinf(*number)) return "an infinite " + name;
  if (const auto integer = atom.integer()) return text("the ", name, " ", *integer);
  return text("the ", name, " ", *number);
}

}  // namespace

std::optional<bool> View::boolean() const {
  if (type() != -type::boolean) return std::nullopt;
  return object_->g != 0;
}

std::optional<int64_t> View::integer() const {
  return is_atom() ? integer_at(*this, 0) : std::nullopt;
}

std::optional<double> View::number() const {
  return is_atom() ? number_at(*this, 0) : std::nullopt;
}

std::optional<std::string> View::symbol() const {
  return is_atom() ? symbol_at(*this, 0) : std::nullopt;
}

std::optional<std::string> View::string() const {
  if (std::abs(type()) != type::character) return std::nullopt;
  return std::string(static_cast<const char*>(data()), count());
}

std::optional<std::vector<int64_t>> View::integers() const { return read_all(*this, integer_at); }
std::optional<std::vector<double>> View::numbers() const { return read_all(*this, number_at); }
std::optional<std::vector<std::string>> View::symbols() const { return read_all(*this, symbol_at); }

Value Value::adopt(kdb::K object) {
  if (!object) fail("q could not create the result");
  Value owned(object);
  // The block of an atom, a dictionary or a handle. A list was counted before it was made.
  constexpr double small_block_bytes = 32;
  count_in_workspace(small_block_bytes);
  return owned;
}

size_t item_size(int type) { return type_facts.at(std::abs(type)).size; }

bool identical(View left, View right) {
  const bool both_general = left.is_general_list() && right.is_general_list();
  if ((left.type() != right.type() && !both_general) || left.count() != right.count()) return false;
  if (left.is_null() || right.is_null()) return left.is_null() == right.is_null();
  if (left.is_dictionary() || left.is_table()) {
    return identical(left.keys(), right.keys()) && identical(left.values(), right.values());
  }
  if (left.is_general_list()) {
    for (int64_t i = 0; i < left.count(); ++i) {
      if (!identical(left.child(i), right.child(i))) return false;
    }
    return true;
  }
  if (std::abs(left.type()) > type::time) return left.raw() == right.raw();
  return std::memcmp(left.data(), right.data(), left.count() * item_size(left.type())) == 0;
}

std::string describe(View value) {
  if (value.is_atom()) return describe_atom(value);
  if (value.is_null()) return "the generic null";
  if (value.is_boxed_long()) return "a handle";
  if (value.is_empty_list()) return "an empty list";
  if (value.is_general_list()) return "a list of " + counted(value.count(), "item");
  if (value.is_list()) return "a list of " + counted(value.count(), type_facts[value.type()].name);
  if (value.type() <= type::last_enumeration) return "an enumeration";
  if (value.is_table()) return "a table";
  if (value.is_dictionary()) return value.keys().is_table() ? "a keyed table" : "a dictionary";
  return value.type() == type::foreign ? "a foreign object" : "a function";
}

}  // namespace kiln::k
