// A tickerplant log is a general list in a file: this header, then each item as in an IPC message.
#pragma once

#include <string_view>

namespace q {

// The magic bytes of a q data file, the type 0 and no attribute. A 32-bit count of items follows.
inline constexpr std::string_view log_magic{"\xff\x01\0\0", 4};
inline constexpr size_t log_header_bytes = 8;

}  // namespace q
