// Errors meant for the user. Each library's entry point turns them into q errors.
#pragma once

#include <cstdint>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The arguments fit none of a function's signatures. The entry point lists those in the message.
class UsageError : public Error {
 public:
  using Error::Error;
};

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Error(text(parts...));
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator);

// "1 input", "2 inputs"
std::string counted(int64_t count, std::string_view noun);

// "2 x 3", or "a scalar"
std::string sizes_text(std::span<const int64_t> sizes);

// Reports a name that is not among the known ones, with the nearest of them as a suggestion.
[[noreturn]] void fail_unknown(std::string_view what, std::string_view name,
                               const std::vector<std::string>& known);

// The entry of a table with this `name`, or the error above.
template <class Table>
const auto& find_named(const Table& table, std::string_view what, std::string_view name) {
  for (const auto& entry : table) {
    if (entry.name == name) return entry;
  }
  std::vector<std::string> known;
  known.reserve(std::size(table));
  for (const auto& entry : table) known.emplace_back(entry.name);
  fail_unknown(what, name, known);
}

}  // namespace kiln
