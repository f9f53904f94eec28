// Builds the results of `tensor`, `vector` and `dict` from q values. The handles of tensors that go
// into a vector or dictionary are taken over: see Call::take_over.
#pragma once

#include "api/call.h"

namespace kiln::api {

Tensor tensor_from(Call& call, View x);
Tensors vector_from(Call& call, View x);
NamedTensors dictionary_from(Call& call, View x);

// Reads (`mode;..;options?), where the mode is `zeros, say. If `out` is defined, it supplies the
// options.
Tensor tensor_by_mode(Call& call, Reader& arguments, const Tensor& out);

}  // namespace kiln::api
