// Binds (name;arguments..;keywords) to an operator's schema, and calls it.
#pragma once

#include "args/codec.h"
#include "ops/aten/signature.h"

namespace kiln::ops::aten {

struct Output {
  Tensor tensor;
  bool is_handle = false;
};

struct Invocation {
  const Signature* signature = nullptr;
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
