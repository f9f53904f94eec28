// This file is compiled apart from libtorch, which may bring the headers of another protobuf.
#include "io/protobuf_writer.h"

#include <array>
#include <bit>

#include "base/error.h"
#include "io/protobuf.h"

#ifdef KILN_HAS_PROTOBUF
#include <google/protobuf/io/coded_stream.h>
#endif

namespace kiln::io {
namespace {

enum class Wire : uint8_t { varint = 0, delimited = 2, fixed32 = 5 };

// Appends a field's tag, and then its value or its length.
void append_field([[maybe_unused]] std::string& bytes, [[maybe_unused]] int field,
                  [[maybe_unused]] Wire wire, [[maybe_unused]] uint64_t number) {
#ifdef KILN_HAS_PROTOBUF
  using Stream = google::protobuf::io::CodedOutputStream;
  std::array<uint8_t, 16> written{};
  uint8_t* end = Stream::WriteTagToArray(field << 3 | static_cast<int>(wire), written.data());
  end = wire == Wire::fixed32
            ? Stream::WriteLittleEndian32ToArray(static_cast<uint32_t>(number), end)
            : Stream::WriteVarint64ToArray(number, end);
  bytes.append(written.data(), end);
#else
  fail("this Kiln was built without ONNX; install libprotobuf-dev, and build it again");
#endif
}

}  // namespace

ProtobufFields& ProtobufFields::add(int field, int64_t number) {
  append_field(bytes, field, Wire::varint, static_cast<uint64_t>(number));
  return *this;
}

ProtobufFields& ProtobufFields::add(int field, float number) {
  append_field(bytes, field, Wire::fixed32, std::bit_cast<uint32_t>(number));
  return *this;
}

ProtobufFields& ProtobufFields::add(int field, const std::string& content) {
  append_field(bytes, field, Wire::delimited, content.size());
  if (bytes.size() + content.size() > max_protobuf_bytes) {
    fail("the model is past ONNX's limit of 2 GB");
  }
  bytes += content;
  return *this;
}

}  // namespace kiln::io
