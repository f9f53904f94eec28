// A log is a general list in a file: this header, then each item as in a message.
#pragma once

#include <string_view>

namespace q {

// The mark of a file of q data, the type 0, no attribute, then 32 bits for the number of items.
inline constexpr std::string_view log_magic{"\xff\x01\0\0", 4};
inline constexpr size_t log_header_bytes = 8;

}  // namespace q
