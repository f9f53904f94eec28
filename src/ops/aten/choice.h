// Overload resolution for `.kiln.aten`: values go to arguments by position or by name, as in
// Python, and the overload that needs the least conversion is chosen.
#pragma once

#include "k/items.h"
#include "ops/aten/catalog.h"
#include "ops/operand.h"

namespace kiln::ops::aten {

struct Keyword {
  std::string name;
  Operand operand;
};

struct Choice {
  const Schema* schema = nullptr;
  // For each of its arguments, or null if none was given.
  std::vector<const Operand*> operands;
};

// Of overloads that fit equally well, the first by name. Fails with their signatures if none fits.
Choice choose(const Schemas& schemas, std::span<const Operand> positional,
              std::span<const Keyword> keywords, args::Objects& objects);

// Whether the value stands for None or, where that is not allowed, for the default.
bool is_omitted(const Argument& argument, k::View value);

// The tensors behind the handles that a value is or holds.
Tensors handles_in(const Argument& argument, const Operand& operand, args::Objects& objects);

}  // namespace kiln::ops::aten
