#pragma once

#include "api/function.h"

namespace kiln::api {

void add_callback_functions(Functions& functions);
void add_definition_functions(Functions& functions);
void add_forward_functions(Functions& functions);
void add_module_query_functions(Functions& functions);
void add_parameter_functions(Functions& functions);

// The module of a module, loss or model, or the one that an optimizer's parameters came from.
nn::ModulePointer need_module_tree(Call& call, View handle);

// Lets every callback module in this tree call q, passing handles with this call's Ownership.
void connect_callbacks(Call& call, nn::Module& root);

// Takes over the tensor handles among the values of a q dictionary.
void take_over_dictionary_values(Call& call, View dictionary);

}  // namespace kiln::api
