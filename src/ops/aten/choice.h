// Which overload a call means.
#pragma once

#include "k/items.h"
#include "ops/aten/values.h"

namespace kiln::ops::aten {

struct Keyword {
  std::string name;
  Operand operand;
};

struct Choice {
  const Signature* signature = nullptr;
  // For each of its arguments, or null if none was given.
  std::vector<const Operand*> operands;
};

// The overload that is nearest to the values in all, and of equals the first by name.
// Fails with the signatures if none fits.
Choice choose(const Signatures& signatures, std::span<const Operand> positional,
              std::span<const Keyword> keywords, args::Objects& objects);

}  // namespace kiln::ops::aten
