// The ranks that share the reading of a data set, and serialisation for what they exchange.
#pragma once

#include <cstring>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"

namespace kiln::data {

struct Communicator {
  int rank = 0, size = 1;
  // An all-gather: returns every rank's bytes, in order of rank.
  std::function<std::vector<std::string>(const std::string& own)> gather;
};

template <class T>
concept PlainValue = std::is_trivially_copyable_v<T>;

class Packer {
 public:
  template <PlainValue T>
  void put(const T& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  // A string or a vector.
  template <class Items>
  void put_all(const Items& items) {
    put(items.size());
    bytes.append(reinterpret_cast<const char*>(items.data()), items.size() * sizeof items[0]);
  }

  std::string bytes;
};

class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : bytes_(bytes) {}

  template <PlainValue T>
  T get() {
    T value;
    std::memcpy(&value, take(1, sizeof value), sizeof value);
    return value;
  }
  template <class Items>
  Items get_all() {
    constexpr size_t item_size = sizeof(typename Items::value_type);
    const auto count = get<size_t>();
    const char* start = take(count, item_size);
    Items items;
    items.resize(count);
    if (count > 0) std::memcpy(items.data(), start, count * item_size);
    return items;
  }

 private:
  const char* take(size_t count, size_t item_size) {
    if (count > bytes_.size() / item_size) fail("another rank sent too little");
    return std::exchange(bytes_, bytes_.substr(count * item_size)).data();
  }

  std::string_view bytes_;
};

}  // namespace kiln::data
