// One q value as one argument of an operator.
#pragma once

#include "ops/aten/signature.h"
#include "ops/operand.h"

namespace kiln::ops::aten {

// How far the value is from what the argument asks for, the nearest being 0. Empty if it cannot
// stand for the argument at all.
std::optional<int> distance(const Argument& argument, const Operand& operand,
                            args::Objects& objects);

// Whether the value stands for None or, where that is not allowed, for the default.
bool is_omitted(const Argument& argument, k::View value);

// The tensors behind the handles that a value is or holds.
Tensors handles_in(const Argument& argument, const Operand& operand, args::Objects& objects);

// What a call's data arguments have in common.
struct Company {
  std::optional<at::Device> device;  // of the first handle
  bool wraps_atoms = false;
};

// The value must have a distance, and not be omitted.
c10::IValue convert(const Argument& argument, const Operand& operand, const Company& company,
                    args::Objects& objects);

}  // namespace kiln::ops::aten
