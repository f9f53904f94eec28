#include "ipc/message.h"

#include <array>
#include <cstring>

namespace q {
namespace {

uint32_t size_at(std::string_view bytes, size_t offset) {
  uint32_t size = 0;
  if (bytes.size() < offset + sizeof size) fail("badmsg");
  std::memcpy(&size, bytes.data() + offset, sizeof size);
  return size;
}

// The stream is groups of eight steps. Each group follows a byte of flags, lowest bit first.
// A clear flag means one literal byte. A set flag means a repeat of earlier output, given as a key
// and the length less two. The key of a position is the exclusive or of the two bytes there, and
// it names the latest such position that was not in the tail of a repeat.
class Decompressor {
 public:
  // Two bytes of input give at most 257 of output.
  static constexpr size_t most_expansion = 129;

  Decompressor(std::string_view input, std::span<uint8_t> output) : input_(input), output_(output) {
    positions_.fill(unseen);
  }

  void run() {
    while (written_ < output_.size()) {
      const unsigned flags = next_byte();
      for (int step = 0; step < 8 && written_ < output_.size(); ++step)
        flags >> step & 1 ? copy_repeat() : copy_literal();
    }
  }

 private:
  static constexpr size_t unseen = SIZE_MAX;

  uint8_t next_byte() {
    if (read_ == input_.size()) fail("badmsg");
    return input_[read_++];
  }

  void index_pairs_within(size_t end) {
    for (; indexed_ + 1 < end; ++indexed_)
      positions_[output_[indexed_] ^ output_[indexed_ + 1]] = indexed_;
  }

  void copy_literal() {
    output_[written_] = next_byte();
    index_pairs_within(++written_);
  }

  void copy_repeat() {
    const size_t source = positions_[next_byte()], length = next_byte() + size_t{2};
    if (source == unseen || length > output_.size() - written_) fail("badmsg");
    // One byte at a time, since a repeat may overlap its own output.
    uint8_t* to = &output_[written_];
    const uint8_t* from = &output_[source];
    for (size_t i = 0; i < length; ++i) to[i] = from[i];
    index_pairs_within(written_ + 2);
    indexed_ = written_ += length;
  }

  std::string_view input_;
  std::span<uint8_t> output_;
  std::array<size_t, 256> positions_;
  size_t read_ = 0, written_ = 0, indexed_ = 0;
};

}  // namespace

MessageHeader read_message_header(std::string_view bytes) {
  const uint32_t low_size = size_at(bytes, 4);
  const auto byte = [&](size_t offset) { return static_cast<uint8_t>(bytes[offset]); };
  if (byte(0) == 0) fail("nyi");
  // kdb+ keeps the high bits of a size over 4 GB in the fourth byte.
  const size_t size = size_t{byte(3)} << 32 | low_size;
  if (byte(0) != 1 || byte(1) > 2 || byte(2) > 1 || size <= message_header_bytes) fail("badmsg");
  return {static_cast<MessageKind>(byte(1)), byte(2) == 1, size};
}

Value decompress(std::string_view compressed) {
  const size_t size = size_at(compressed, 0);
  compressed.remove_prefix(sizeof(uint32_t));
  if (size > most_message_bytes) fail("limit");
  if (size <= message_header_bytes ||
      size - message_header_bytes > compressed.size() * Decompressor::most_expansion)
    fail("badmsg");
  Value bytes = new_vector(type::byte, static_cast<Count>(size - message_header_bytes));
  Decompressor(compressed, bytes.items<uint8_t>()).run();
  return bytes;
}

}  // namespace q
