// Checks on a tensor that is to replace a module's parameter or buffer.
#pragma once

#include "nn/module.h"

namespace kiln::nn {

inline bool can_have_gradient(const Tensor& tensor) {
  return tensor.is_floating_point() || tensor.is_complex();
}

// Whether the user supplies the module's tensors, as for a parmdict or a callback.
bool holds_given_tensors(const Module& module);
// Fails unless `values` can replace `slot`, a parameter or buffer that the module's options made.
void check_fits_slot(const Module& module, const std::string& name, const Tensor& slot,
                     const Tensor& values);

}  // namespace kiln::nn
