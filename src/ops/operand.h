// A q value on its way to an operator.
#pragma once

#include <ATen/ScalarOps.h>

#include "tensor/codecs.h"
#include "tensor/convert.h"

namespace kiln::ops {

struct Operand {
  k::View view;
  std::any object;  // behind a handle

  const Tensor* tensor() const { return std::any_cast<Tensor>(&object); }
};

// An array, on the device of the call's handles. With `wraps_atom`, an atom promotes as a Python
// number does: a float leaves float32 as it is.
inline Tensor array_operand(k::View value, std::string_view name, bool wraps_atom,
                            std::optional<at::Device> device, args::Objects& objects) {
  if (wraps_atom) {
    if (const auto scalar = args::Codec<at::Scalar>::read(value, objects)) {
      return at::native::wrapped_scalar_tensor(*scalar);
    }
  }
  const Tensor array = tensor::from_q(value, name);
  return device ? array.to(*device) : array;
}

}  // namespace kiln::ops
