// Serialisation for a plan's file. Writer and Reader have the same interface, so one `transfer`
// function for each struct (records.h) both writes and reads it.
//
// Numbers are little-endian. A string or a list has its length first, an optional a flag, and a
// variant the number of its alternative.
#pragma once

#include <bit>
#include <map>
#include <optional>
#include <variant>

#include "base/error.h"
#include "base/function_ref.h"

namespace kiln::plan {

static_assert(std::endian::native == std::endian::little);

template <class T>
concept PlainNumber =
    (std::is_arithmetic_v<T> && !std::same_as<T, bool>) || (std::is_enum_v<T> && sizeof(T) == 1);

class Writer {
 public:
  static constexpr bool reads = false;

  explicit Writer(FunctionRef<void(std::string_view)> sink) : sink_(sink) {}

  void bytes(const void* start, size_t count) { sink_({static_cast<const char*>(start), count}); }
  void operator()(const auto&... values) { (put(values), ...); }

 private:
  template <PlainNumber Number>
  void put(const Number& number) {
    bytes(&number, sizeof number);
  }
  void put(bool flag) { put(static_cast<uint8_t>(flag)); }
  void put(const std::string& text) {
    put(uint64_t{text.size()});
    bytes(text.data(), text.size());
  }
  template <class Item>
  void put(const std::vector<Item>& items) {
    put(uint64_t{items.size()});
    if constexpr (PlainNumber<Item>) return bytes(items.data(), items.size() * sizeof(Item));
    for (const Item& item : items) put(item);
  }
  template <class Key, class Item>
  void put(const std::map<Key, Item>& entries) {
    put(uint64_t{entries.size()});
    for (const auto& [key, item] : entries) (*this)(key, item);
  }
  template <class Item>
  void put(const std::optional<Item>& item) {
    put(item.has_value());
    if (item) put(*item);
  }
  template <class... Items>
  void put(const std::variant<Items...>& item) {
    put(static_cast<uint8_t>(item.index()));
    std::visit([this](const auto& held) { put(held); }, item);
  }
  // `transfer` changes nothing when it is given a Writer.
  template <class Struct>
  void put(const Struct& value) {
    transfer(*this, const_cast<Struct&>(value));
  }

  FunctionRef<void(std::string_view)> sink_;
};

// Allocates only in proportion to the file's size, so a corrupt length cannot exhaust memory.
class Reader {
 public:
  static constexpr bool reads = true;

  // `source` fills a buffer with the next bytes of the input, which has `size` bytes in all.
  Reader(FunctionRef<void(void*, size_t)> source, uint64_t size) : source_(source), left_(size) {}

  bool is_at_end() const { return left_ == 0; }
  void bytes(void* start, size_t count) {
    if (count > left_) fail("the plan ends early");
    left_ -= count;
    if (count > 0) source_(start, count);
  }
  void operator()(auto&... values) { (get(values), ...); }

  template <class Value>
  Value next() {
    Value value{};  // NOLINT(bugprone-invalid-enum-default-initialization): `get` overwrites it
    get(value);
    return value;
  }
  // Reads a list's length, and fails if that many items of `item_bytes` cannot fit in the file.
  size_t next_length(size_t item_bytes = 1) {
    const auto length = next<uint64_t>();
    if (length > left_ / item_bytes) fail("a list in the plan is longer than the file");
    return length;
  }

 private:
  template <PlainNumber Number>
  void get(Number& number) {
    bytes(&number, sizeof number);
  }
  void get(bool& flag) {
    const auto byte = next<uint8_t>();
    if (byte > 1) fail("a flag in the plan is neither 0 nor 1");
    flag = byte;
  }
  // Every string in a plan is, or may become, a symbol.
  void get(std::string& text) {
    text.resize(next_length());
    bytes(text.data(), text.size());
    if (text.find('\0') != std::string::npos) fail("a name in the plan holds a zero byte");
  }
  template <class Item>
  void get(std::vector<Item>& items) {
    if constexpr (PlainNumber<Item>) {
      items.resize(next_length(sizeof(Item)));
      bytes(items.data(), items.size() * sizeof(Item));
    } else {
      items.clear();
      for (size_t left = next_length(); left > 0; --left) items.push_back(next<Item>());
    }
  }
  template <class Key, class Item>
  void get(std::map<Key, Item>& entries) {
    for (size_t left = next_length(); left > 0; --left) get(entries[next<Key>()]);
  }
  template <class Item>
  void get(std::optional<Item>& item) {
    item = next<bool>() ? std::optional(next<Item>()) : std::nullopt;
  }
  template <class... Items>
  void get(std::variant<Items...>& item) {
    int before = next<uint8_t>();
    const bool is_known = ((before-- == 0 && (item = next<Items>(), true)) || ...);
    if (!is_known) fail("the plan has a step of an unknown kind");
  }
  template <class Struct>
  void get(Struct& value) {
    transfer(*this, value);
  }

  FunctionRef<void(void*, size_t)> source_;
  uint64_t left_;
};

}  // namespace kiln::plan
