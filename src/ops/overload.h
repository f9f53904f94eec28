// One form of a plain function, from the op table, resolved against the schema of the operator that
// it calls: q's positional parameters, their defaults, and the operator's guards.
#pragma once

#include "ops/guards.h"
#include "ops/op.h"

namespace kiln::ops {

// An argument of the schema, with the name and the default that the form gives it.
struct Parameter : Argument {
  bool floats_only = false;
  bool is_dimension = false;  // takes the names of dimensions too
};

struct Overload {
  explicit Overload(const Form& form);

  // "(x;y;alpha=1)", without the brackets.
  std::string usage() const;

  const Form& form;
  const Kernel* kernel = nullptr;  // null if the form calls an ATen operator
  Schema schema;                   // with the form's defaults in place of its own
  std::optional<c10::OperatorHandle> in_place;
  std::vector<Parameter> parameters;  // in q's order
  size_t required = 0;
  Guards guards;
  // For a pointwise operator of one or two tensors: an unboxed call with just those.
  std::function<Tensor(std::span<const Tensor>)> direct;
};

}  // namespace kiln::ops
