// The ATen operators that a file may call. None of them touches a file, prints or draws numbers,
// but for dropout and rrelu in training.
#pragma once

#include "nn/imported/kernel.h"

namespace kiln::nn::imported {

// A call's arguments, by their names in the schema.
struct AtenCall {
  const c10::FunctionSchema& schema;
  Stack& stack;
  const RunSettings& settings;

  // None if the overload has no such argument.
  const c10::IValue& operator[](std::string_view name) const;
  void set(std::string_view name, c10::IValue value) const;
  // Undefined for None.
  Tensor tensor(std::string_view name) const;
  // Empty unless it is a list of integers.
  Longs integers(std::string_view name) const;
};

// Refuses or changes arguments with which the operator would behave as in training.
using AtenCheck = void (*)(const AtenCall&);

// Takes the place of an operator that trusts its caller, or that only serves PyTorch's compiler.
struct StandIn {
  std::string_view names;
  Stack (*run)(const AtenCall&);
  // How many of the operator's results it gives.
  size_t results = 1;
};

// These take an operator's name, such as "add". The plain name covers the in-place form too.
// The operator to call for this one. Empty if it is not allowed.
std::optional<std::string_view> allowed_name(std::string_view name);
std::vector<AtenCheck> checks_for(std::string_view name);
const StandIn* stand_in_for(std::string_view name);

}  // namespace kiln::nn::imported
