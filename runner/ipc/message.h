// The header of an IPC message, and its compression.
#pragma once

#include "core/value.h"

namespace q {

inline constexpr size_t message_header_bytes = 8;

// The limit on a message in either direction, compressed or not, and on a record in a log.
inline constexpr size_t most_message_bytes = size_t{1} << 30;

enum class MessageKind : char { async, sync, response };

struct MessageHeader {
  MessageKind kind;
  bool compressed;
  size_t size;  // with the header
};

// Reads the first 8 bytes. Signals 'badmsg, or 'nyi for a big-endian message.
MessageHeader read_message_header(std::string_view bytes);

// Takes what follows the header of a compressed message, and gives the bytes of its value.
// Signals 'limit or 'badmsg.
Value decompress(std::string_view compressed);

}  // namespace q
