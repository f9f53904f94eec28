// Reads one q value as one argument of an ATen operator. Which value goes to which argument is
// decided by ops/caller.h for plain functions, and by ops/aten/choice.h for `.kiln.aten`.
#pragma once

#include "args/codec.h"
#include "ops/schema.h"

namespace kiln::ops {

// A q value that was passed to an operator.
struct Operand {
  k::View view;
  std::any object;  // what it stands for, if it is a handle

  const Tensor* tensor() const { return std::any_cast<Tensor>(&object); }
};

// How the q arrays and atoms of one call become tensors.
struct ArrayConversion {
  std::optional<at::Device> device;  // that of the call's first handle
  // An atom takes part in type promotion as a Python number does: a float leaves float32 as it is.
  bool wraps_atoms = false;
};

// Fails with the argument's name if the value is not of its kind. The caller deals with a null that
// stands for None or for the default.
c10::IValue read_argument(const Argument& argument, const Operand& operand,
                          const ArrayConversion& conversion, args::Objects& objects);

}  // namespace kiln::ops
