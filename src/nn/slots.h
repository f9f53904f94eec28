// What may stand in the place of a module's parameter or buffer.
#pragma once

#include "nn/module.h"

namespace kiln::nn {

inline bool can_have_gradient(const Tensor& tensor) {
  return tensor.is_floating_point() || tensor.is_complex();
}

// Whether its tensors are whichever the user gave it, as for a parmdict or a callback.
bool holds_given_tensors(const Module& module);
// Fails unless saved values can take the place of a tensor that the module's options made.
void check_fits_slot(const Module& module, const std::string& name, const Tensor& slot,
                     const Tensor& values);

}  // namespace kiln::nn
