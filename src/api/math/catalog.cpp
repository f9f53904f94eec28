#include "api/math/catalog.h"

namespace kiln::api {

void add_math_functions(Functions& functions) {
  add_op_functions(functions, ops::all_ops());
  add_window_functions(functions);
  add_chain_functions(functions);
}

}  // namespace kiln::api
