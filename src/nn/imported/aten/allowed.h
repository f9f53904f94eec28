// The allowlist of ATen operators that a torch.export file may call. None of them touches a file,
// prints or draws random numbers, except dropout and rrelu in training.
#pragma once

#include "nn/imported/kernel.h"

namespace kiln::nn::imported {

// A call's arguments, by their names in the schema.
struct AtenCall {
  const c10::FunctionSchema& schema;
  Stack& stack;
  const RunSettings& settings;

  // Returns None if the overload has no argument of this name.
  const c10::IValue& operator[](std::string_view name) const;
  void set(std::string_view name, c10::IValue value) const;
  // Returns an undefined tensor if the argument is None.
  Tensor tensor(std::string_view name) const;
  // Returns an empty list unless the argument is a list of integers.
  Longs integers(std::string_view name) const;
};

// Refuses or changes arguments with which the operator would behave as in training.
using AtenCheck = void (*)(const AtenCall&);

// A safe replacement for an operator that does not validate its arguments, or that only serves
// PyTorch's compiler.
struct StandIn {
  std::string_view names;
  Stack (*run)(const AtenCall&);
  // How many of the operator's results the replacement returns.
  size_t results = 1;
};

// These functions take an operator's name, such as "add", which covers the in-place "add_" too.
//
// The name of the operator to call for `name`: itself or a synonym. Empty if it is not allowed.
std::optional<std::string_view> allowed_name(std::string_view name);
std::vector<AtenCheck> checks_for(std::string_view name);
const StandIn* stand_in_for(std::string_view name);

}  // namespace kiln::nn::imported
