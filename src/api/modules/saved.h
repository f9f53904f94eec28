// A row of a module's state. Beyond depth, module, name, options, parms and buffers, a state has
// these columns only if one of its rows needs them:
//
//   training  the module's flag
//   frozen    the names of the parameters that have no gradients
//   dtypes    the dtypes that the q arrays do not tell, by name
//   tied      for a tensor that the tree has already listed, the dotted name that it had there
#pragma once

#include "api/call.h"
#include "nn/slots.h"

namespace kiln::api {

// The requires_grad of a parameter in a state that has no `frozen` column.
bool usual_gradient_flag(const nn::Module& module, const Tensor& parameter);
// Without `with_tensors`, leaves out the options that only repeat parms and buffers.
Value module_options(const nn::Module& module, bool all, bool with_tensors);

// Gives a new module the tensors and flags in its row.
void load_module_row(Call& call, nn::Module& module, const k::Entries& cells);
// Ties shared weights again, from the column `tied`. Call once the whole tree exists.
void tie_module_row(Call& call, nn::Module& module, nn::Module& root, const k::Entries& cells);

}  // namespace kiln::api
