#include "api/layers/catalog.h"

namespace kiln::api {

void add_layer_functions(Functions& functions) {
  add_functional_forms(functions, /*in_ktorch=*/true);
  add_loss_functions(functions);
}

}  // namespace kiln::api
