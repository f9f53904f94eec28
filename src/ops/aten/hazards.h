// Arguments on which an operator would crash, hang, or be silently wrong.
#pragma once

#include "ops/aten/signature.h"

namespace kiln::ops::aten {

// Refuses or mends them. The stack has no outputs yet.
void guard(const Signature& signature, Stack& stack);

// A call's arguments, by their names in the schema.
struct Given {
  const Signature& signature;
  Stack& stack;

  // None if the overload has no such argument.
  const c10::IValue& operator[](std::string_view name) const;
  // The value as a tensor, be it one or a number. Undefined for None.
  Tensor tensor(std::string_view name) const;
};

// The part of `guard` that holds for every operator, and goes by its arguments' names and types.
void guard_arguments(const Given& given);

}  // namespace kiln::ops::aten
