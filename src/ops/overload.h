// A form from the op table, joined with its operator's schema.
#pragma once

#include "ops/op.h"

namespace kiln::ops {

// A schema's default value, as q would write it.
std::string default_text(const c10::IValue& value);

struct Parameter {
  std::string name;
  size_t slot = 0;  // among the schema's arguments
  Type type = Type::tensor;
  bool has_default = false;
  bool nullable = false;
  bool floats_only = false;
  bool is_dimension = false;
  size_t repeat = 1;  // how many longs an atom stands for

  const char* expected() const;
};

struct Overload {
  explicit Overload(const Form& form);

  // "(x;y;alpha=1)", without the brackets.
  std::string usage() const;

  const Form& form;
  const Kernel* kernel = nullptr;
  std::optional<c10::OperatorHandle> handle;  // unless there is a kernel
  std::optional<c10::OperatorHandle> in_place;
  std::vector<Parameter> parameters;
  // A value for every argument of the schema: the dispatcher takes no fewer.
  Stack defaults;
  size_t required = 0;
  bool pointwise = false;
  // For a pointwise operator of one or two tensors: an unboxed call with just those.
  std::function<Tensor(std::span<const Tensor>)> direct;
  bool several_results = false;
};

}  // namespace kiln::ops
