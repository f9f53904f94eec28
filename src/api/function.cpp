#include "api/function.h"

namespace kiln::api {

std::string Function::usage() const {
  if (const auto* fixed = std::get_if<std::string>(&forms)) return *fixed;
  return std::get<1>(forms)();
}

void add(Functions& functions, std::initializer_list<Function> rows) {
  functions.insert(functions.end(), rows);
}

const Functions& all_functions() {
  static const Functions table = [] {
    Functions functions;
    add_help_functions(functions);
    add_layer_functions(functions);
    add_math_functions(functions);
    add_module_functions(functions);
    add_state_functions(functions);
    add_tensor_functions(functions);
    add_training_functions(functions);
    for (Function& function : functions) function.in_ktorch = true;
    add_reserved_word_aliases(functions);
    add_checkpoint_functions(functions);
    add_table_functions(functions);
    add_plan_functions(functions);
    add_exchange_functions(functions);
    add_onnx_export_functions(functions);
    add_distributed_functions(functions);
    add_functions_beyond_ktorch(functions);
    add_derivative_functions(functions);
    add_broadcasting_functions(functions);
    add_layout_functions(functions);
    add_plot_functions(functions);
    add_operator_functions(functions);
    add_dimension_name_functions(functions);
    return functions;
  }();
  return table;
}

}  // namespace kiln::api
