// The registry of the functions that q can call. Each is declared in the file that implements it.
#pragma once

#include "api/call.h"
#include "api/lock.h"

namespace kiln::api {

struct Function {
  std::string name;
  // "t | (t;dim=0)". Shown by help, and when the arguments fit none of the forms.
  std::variant<std::string, std::function<std::string()>> forms;
  std::string summary;
  std::function<Value(Call&, View)> run;
  Access access = Access::changes;
  int rank = 1;
  // Whether `.kiln` also accepts the list form f(a;b) in place of f[a;b], if the rank is above 1.
  bool has_list_form = true;
  // Whether ktorch has the function, so that the entry point `fns` exports it too.
  bool in_ktorch = false;

  std::string usage() const;
};

using Functions = std::vector<Function>;

const Functions& all_functions();

void add(Functions& functions, std::initializer_list<Function> rows);

void add_help_functions(Functions& functions);
void add_layer_functions(Functions& functions);
void add_math_functions(Functions& functions);
void add_module_functions(Functions& functions);
void add_state_functions(Functions& functions);
void add_tensor_functions(Functions& functions);
void add_training_functions(Functions& functions);

// Functions that ktorch lacks, which only the entry point `api` exports.
void add_broadcasting_functions(Functions& functions);
void add_checkpoint_functions(Functions& functions);
void add_derivative_functions(Functions& functions);
void add_dimension_name_functions(Functions& functions);
void add_distributed_functions(Functions& functions);
void add_functions_beyond_ktorch(Functions& functions);
void add_exchange_functions(Functions& functions);
void add_onnx_export_functions(Functions& functions);
void add_layout_functions(Functions& functions);
void add_operator_functions(Functions& functions);
void add_plan_functions(Functions& functions);
void add_plot_functions(Functions& functions);
void add_reserved_word_aliases(Functions& functions);
void add_table_functions(Functions& functions);

}  // namespace kiln::api
