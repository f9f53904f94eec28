// The ATen operators that `.kiln.aten` refuses to call, and why. docs/operators.md has the same
// rows.
#pragma once

#include <span>
#include <string_view>

namespace kiln::ops::aten {

struct Refusal {
  std::string_view names;  // patterns, as in ops/name_patterns.h
  std::string_view reason;
};

std::span<const Refusal> refusals();
// Null if the operator is not refused.
const Refusal* refusal_of(std::string_view name);

}  // namespace kiln::ops::aten
