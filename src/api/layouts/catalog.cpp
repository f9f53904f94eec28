#include "api/layouts/catalog.h"

namespace kiln::api {

void add_layout_functions(Functions& functions) {
  add_link_functions(functions);
  add_packing_functions(functions);
  add_quantizing_functions(functions);
}

}  // namespace kiln::api
