// Writes a protocol buffer without a schema: the caller names each field by its number.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kiln::io {

// The encoded fields of a message. Concatenating two encodings gives one message with the fields of
// both. `add` fails if Kiln was built without the protobuf library.
class ProtobufFields {
 public:
  ProtobufFields& add(int field, int64_t number);
  ProtobufFields& add(int field, float number);
  ProtobufFields& add(int field, const std::string& content);
  ProtobufFields& add(int field, const ProtobufFields& message) {
    return add(field, message.bytes);
  }
  template <class Item>
  ProtobufFields& add(int field, const std::vector<Item>& items) {
    for (const Item& item : items) add(field, item);
    return *this;
  }

  std::string bytes;
};

}  // namespace kiln::io
