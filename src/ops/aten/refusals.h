// The operators that are never called. docs/operators.md lists the same rows.
#pragma once

#include <span>
#include <string_view>

namespace kiln::ops::aten {

struct Refusal {
  std::string_view names;  // as for `is_among`
  std::string_view reason;
};

std::span<const Refusal> refusals();
// Null if the operator is not refused.
const Refusal* refusal_of(std::string_view name);

// The patterns are separated by spaces, and may have a * at either end. `add` covers `add_` too.
bool is_among(std::string_view name, std::string_view patterns);

}  // namespace kiln::ops::aten
