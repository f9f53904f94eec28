// The schema of one overload of an ATen operator, such as `add.Tensor`: its arguments, their types
// and defaults, and its result. Plain functions, `.kiln.aten`, the guards and imported programs all
// read schemas through this model.
#pragma once

#include "tensor/aten.h"

namespace kiln::ops {

// An operator's arguments in the order of its schema, as ATen's dispatcher takes them.
using Stack = std::vector<c10::IValue>;
using Longs = std::vector<int64_t>;

// The types of argument that q has values for.
enum class Kind {
  tensor,
  tensors,
  indices,  // tensors, any of which may be None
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

// Empty for any other type.
std::optional<Kind> kind_of(const c10::Argument& argument);

struct Argument {
  std::string name;
  size_t slot = 0;  // its position in the stack
  Kind kind = Kind::tensor;
  bool nullable = false;  // takes None
  bool has_default = false;
  bool by_name_only = false;
  bool is_written = false;  // the operator changes it in place
  bool is_output = false;   // as `out` is
  size_t repeat = 1;        // how many longs an atom stands for: 2 for `int[2]`

  // For error messages: "a boolean".
  const char* expected() const;
};

// `first_argument` is the result of an in-place operator.
enum class Result { tensor, tensors, atom, dtype, first_argument };

struct Schema {
  // Empty if q can make no value for an argument, or has none for a result.
  static std::optional<Schema> of(const c10::OperatorHandle& handle);
  // Of an overload such as "add.Tensor". Fails if libtorch lacks it, or `of` would be empty.
  static Schema named(const std::string& overload);

  // Null if there is no such argument.
  const Argument* find(std::string_view argument) const;
  // "cummax.default"
  std::string full_name() const;
  // "cummax.default(self:tensor;dim:long)"
  std::string usage() const;
  // The handle, for a schema that must have one.
  const c10::OperatorHandle& aten_operator() const;

  std::optional<c10::OperatorHandle> handle;  // empty in the schema of a `Kernel`
  std::string name;                           // "cummax"
  // Without the random generator, which is always the default one. Outputs come last.
  std::vector<Argument> arguments;
  // A value for each slot but the outputs: the dispatcher takes no fewer.
  Stack defaults;
  size_t outputs = 0;
  Result result = Result::tensor;
  bool pointwise = false;  // works item by item, and broadcasts its tensors
};

// A default value, as q would write it.
std::string default_text(const c10::IValue& value);

}  // namespace kiln::ops
