// One call of `.kiln.aten`: binds (name;arguments..;keywords) to the schema of an ATen operator,
// runs the operator's guards, and calls it.
#pragma once

#include "args/codec.h"
#include "ops/aten/catalog.h"

namespace kiln::ops::aten {

struct Output {
  Tensor tensor;
  bool is_handle = false;
};

struct Invocation {
  const Schema* schema = nullptr;
  // By slot, without the outputs.
  Stack stack;
  std::vector<Output> outputs;
  // The tensors behind the handles among the arguments.
  Tensors shared;
  bool has_handle = false;
  bool changes_handle = false;
};

Invocation bind(k::View call, args::Objects& objects);

// An atom comes back as a 0-d tensor, a dtype as a tensor of that type, and nothing for a handle
// that was changed in place. The outputs are left for the caller to fill, so a failure spares them.
Tensors run(Invocation& invocation);

}  // namespace kiln::ops::aten
