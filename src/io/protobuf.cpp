// This file is compiled apart from libtorch, which may bring the headers of another protobuf.
#include "io/protobuf.h"

#include "base/error.h"

#ifdef KILN_HAS_PROTOBUF
#include <google/protobuf/io/coded_stream.h>
#endif

namespace kiln::io {
namespace {

[[noreturn]] void fail_protobuf() { fail("it is truncated or corrupt"); }

// Takes a varint from the front of the bytes.
uint64_t take_varint([[maybe_unused]] std::string_view& bytes) {
#ifdef KILN_HAS_PROTOBUF
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const uint8_t*>(bytes.data()),
                                                static_cast<int>(bytes.size()));
  uint64_t value = 0;
  if (!stream.ReadVarint64(&value)) fail_protobuf();
  bytes.remove_prefix(stream.CurrentPosition());
  return value;
#else
  fail("this Kiln was built without ONNX; install libprotobuf-dev, and build it again");
#endif
}

void check_room(size_t count, size_t most) {
  if (count == most) fail("a list in it is past the limit of ", most, " items");
}

}  // namespace

void ProtobufMessage::each(int number, const std::function<void(const Field&)>& visit) const {
  enum WireType : uint8_t { varint = 0, fixed64 = 1, delimited = 2, fixed32 = 5 };
  if (bytes_.size() > max_protobuf_bytes) fail_protobuf();
  for (std::string_view rest = bytes_; !rest.empty();) {
    const uint64_t tag = take_varint(rest), type = tag & 7;
    Field field{Field::Wire::fixed_width, {}};
    uint64_t size = type == fixed64 ? 8 : 4;
    if (type == varint) {
      std::string_view after = rest;
      take_varint(after);
      field.wire = Field::Wire::varint;
      size = rest.size() - after.size();
    } else if (type == delimited) {
      field.wire = Field::Wire::delimited;
      size = take_varint(rest);
    } else if (type != fixed64 && type != fixed32) {
      fail_protobuf();
    }
    if (tag >> 3 == 0 || size > rest.size()) fail_protobuf();
    field.bytes = rest.substr(0, size);
    rest.remove_prefix(size);
    if (tag >> 3 == static_cast<uint64_t>(number)) visit(field);
  }
}

bool ProtobufMessage::has(int number) const {
  bool found = false;
  each(number, [&](const Field&) { found = true; });
  return found;
}

int64_t ProtobufMessage::integer(int number) const {
  const std::vector<int64_t> items = integers(number, 1);
  return items.empty() ? 0 : items.front();
}

std::string_view ProtobufMessage::bytes(int number) const {
  const std::vector<std::string_view> items = strings(number, 1);
  return items.empty() ? std::string_view() : items.front();
}

ProtobufMessage ProtobufMessage::message(int number) const {
  return ProtobufMessage(bytes(number));
}

std::vector<int64_t> ProtobufMessage::integers(int number, size_t most) const {
  std::vector<int64_t> items;
  each(number, [&](const Field& field) {
    if (field.wire == Field::Wire::fixed_width) fail_protobuf();
    for (std::string_view rest = field.bytes; !rest.empty();) {
      check_room(items.size(), most);
      items.push_back(static_cast<int64_t>(take_varint(rest)));
    }
  });
  return items;
}

std::vector<std::string_view> ProtobufMessage::strings(int number, size_t most) const {
  std::vector<std::string_view> items;
  each(number, [&](const Field& field) {
    if (field.wire != Field::Wire::delimited) fail_protobuf();
    check_room(items.size(), most);
    items.push_back(field.bytes);
  });
  return items;
}

std::vector<ProtobufMessage> ProtobufMessage::messages(int number, size_t most) const {
  const std::vector<std::string_view> items = strings(number, most);
  return std::vector<ProtobufMessage>(items.begin(), items.end());
}

std::string ProtobufMessage::fixed_width(int number) const {
  std::string items;
  each(number, [&](const Field& field) {
    if (field.wire == Field::Wire::varint) fail_protobuf();
    items += field.bytes;
  });
  return items;
}

}  // namespace kiln::io
