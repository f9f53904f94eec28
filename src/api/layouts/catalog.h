#pragma once

#include "api/function.h"

namespace kiln::api {

void add_link_functions(Functions& functions);
void add_packing_functions(Functions& functions);
void add_quantizing_functions(Functions& functions);

}  // namespace kiln::api
