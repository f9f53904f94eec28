// Protocol buffers without a schema: the caller names each field by its number.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::io {

// The format's own limit.
inline constexpr uint64_t max_protobuf_bytes = INT32_MAX;

// A view of an encoded message. Each accessor parses the message again, so the view takes no
// memory. An accessor fails if the bytes are damaged, or if Kiln was built without the protobuf
// library.
class ProtobufMessage {
 public:
  explicit ProtobufMessage(std::string_view bytes) : bytes_(bytes) {}

  bool has(int number) const;
  // A field that is absent is zero or empty.
  int64_t integer(int number) const;
  std::string_view bytes(int number) const;
  ProtobufMessage message(int number) const;

  // Repeated fields, which may have at most `most` items.
  std::vector<int64_t> integers(int number, size_t most) const;
  std::vector<std::string_view> strings(int number, size_t most) const;
  std::vector<ProtobufMessage> messages(int number, size_t most) const;
  // The bytes of all the items of a field of floats or doubles.
  std::string fixed_width(int number) const;

 private:
  struct Field {
    enum class Wire { varint, fixed_width, delimited } wire;
    std::string_view bytes;
  };

  void each(int number, const std::function<void(const Field&)>& visit) const;

  std::string_view bytes_;
};

}  // namespace kiln::io
