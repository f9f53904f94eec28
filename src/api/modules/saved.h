// A row of a module's state. Beyond depth, module, name, options, parms and buffers, a state has
// these columns only if one of its rows needs them:
//
//   training  the module's flag
//   frozen    the names of the parameters that have no gradients
//   dtypes    the dtypes that the q arrays do not tell, by name
//   tied      for a tensor that the tree has already listed, the dotted name that it had there
#pragma once

#include "api/call.h"

namespace kiln::api {

inline bool can_have_gradient(const Tensor& tensor) {
  return tensor.is_floating_point() || tensor.is_complex();
}

// Whether its tensors are whichever the user gave it, as for a parmdict or a callback.
bool holds_given_tensors(const nn::Module& module);
// The gradient flag of a parameter in a state that has no `frozen` column.
bool usual_gradient_flag(const nn::Module& module, const Tensor& parameter);
// Fails unless saved values can take the place of a tensor that the module's options made.
void check_fits_slot(const nn::Module& module, const std::string& name, const Tensor& slot,
                     const Tensor& values);
// Without `with_tensors`, leaves out the options that only repeat parms and buffers.
Value module_options(const nn::Module& module, bool all, bool with_tensors);

// Gives a new module the tensors and flags in its row.
void load_module_row(Call& call, nn::Module& module, const k::Entries& cells);
// Makes tensors shared again, once the whole tree exists.
void tie_module_row(Call& call, nn::Module& module, nn::Module& root, const k::Entries& cells);

}  // namespace kiln::api
