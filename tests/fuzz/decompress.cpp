// The decompressor, on what follows the header of a compressed message.
#include <cstring>

#include "ipc/message.h"
#include "sealed.h"

namespace {

std::string with_size(size_t value_bytes, std::string_view stream) {
  const auto size = static_cast<uint32_t>(value_bytes + q::message_header_bytes);
  return std::string(reinterpret_cast<const char*>(&size), sizeof size).append(stream);
}

}  // namespace

void fuzz_decompress(std::string_view input) {
  start_sealed_interpreter();
  q::Value bytes;
  if (!accepts<q::Error>([&] { bytes = q::decompress(input); })) return;
  uint32_t size = 0;
  std::memcpy(&size, input.data(), sizeof size);
  expect(bytes.text().size() + q::message_header_bytes == size, "the output has the stated size");

  const size_t half = bytes.size() / 2;
  q::Value start;
  if (accepts<q::Error>([&] { start = q::decompress(with_size(half, input.substr(sizeof size))); }))
    expect(bytes.text().starts_with(start.text()), "a smaller size gives the start of the output");

  accepts<q::Error>([&] { q::decode_from_file(bytes.text()); });
}
