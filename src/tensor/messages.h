#pragma once

#include <c10/util/Exception.h>

#include <string>

namespace kiln {

// An error's first line. libtorch's messages continue with advice for Python and a backtrace.
inline std::string first_line_of(const std::exception& error) {
  const auto* from_torch = dynamic_cast<const c10::Error*>(&error);
  const std::string_view message = from_torch ? from_torch->what_without_backtrace() : error.what();
  return std::string(message.substr(0, message.find('\n')));
}

}  // namespace kiln
