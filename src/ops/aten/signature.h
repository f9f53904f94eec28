// An overload of an ATen operator, in q's terms.
#pragma once

#include "ops/kernel.h"

namespace kiln::ops::aten {

enum class Kind {
  tensor,
  tensors,
  indices,  // tensors, any of which may be absent
  scalar,
  scalars,
  integer,
  integers,
  number,
  numbers,
  flag,
  word,
  dtype,
  device,
  layout,
  memory,
};

struct Argument {
  std::string name;
  size_t slot = 0;  // in the stack
  Kind kind = Kind::tensor;
  bool nullable = false;
  bool has_default = false;
  bool by_name_only = false;
  bool is_written = false;
  bool is_output = false;
  size_t repeat = 1;  // how many longs an atom stands for

  const char* expected() const;
};

enum class Result { tensor, tensors, atom, dtype, first_argument };

struct Signature {
  // Empty if q can make no value for an argument, or has none for a result.
  static std::optional<Signature> of(const c10::OperatorHandle& handle);

  // Null if there is no such argument.
  const Argument* find(std::string_view argument) const;
  // "cummax.default"
  std::string full_name() const;
  // "cummax.default(self:tensor;dim:long)"
  std::string usage() const;

  c10::OperatorHandle handle;
  std::string name;
  // Without the random generator, which is always the default one. Outputs come last.
  std::vector<Argument> arguments;
  // A value for each slot but the outputs: the dispatcher takes no fewer.
  Stack defaults;
  size_t outputs = 0;
  Result result = Result::tensor;
  bool pointwise = false;
};

using Signatures = std::vector<const Signature*>;

// Whether libtorch has an operator of this name, callable or not.
bool exists(std::string_view name);
// The overloads of `name` in the order of their names, or the one that `name.overload` is.
// Fails with the reason if there is none that can be called.
Signatures find(std::string_view name);
std::vector<std::string> callable_names();

}  // namespace kiln::ops::aten
