// Finds the ATen operators that `.kiln.aten` can call, by name.
#pragma once

#include "ops/schema.h"

namespace kiln::ops::aten {

using Schemas = std::vector<const Schema*>;

// Whether libtorch has an operator of this name, callable or not.
bool exists(std::string_view name);
// The overloads of `name` in the order of their names, or the one that `name.overload` is.
// Fails with the reason if there is none that can be called.
Schemas find(std::string_view name);
std::vector<std::string> callable_names();

}  // namespace kiln::ops::aten
