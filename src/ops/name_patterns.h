// Matches the names of ATen's operators and arguments against lists of wildcard patterns.
#pragma once

#include <string_view>

namespace kiln::ops {

// The patterns are separated by spaces, and may have a * at either end. A pattern also matches the
// in-place form of an operator: `add` matches `add_`.
bool is_among(std::string_view name, std::string_view patterns);

}  // namespace kiln::ops
