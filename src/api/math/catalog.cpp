#include "api/math/catalog.h"

namespace kiln::api {

void add_math_functions(Functions& functions) {
  add_op_functions(functions, ops::ktorch_ops());
  add_window_functions(functions);
  add_multi_dot_function(functions);
}

}  // namespace kiln::api
