// The functions that take tables.
#pragma once

#include "api/function.h"
#include "train/fit/progress.h"

namespace kiln::api {

void add_bind_functions(Functions& functions);
void add_fit_functions(Functions& functions);

Value history_table(const train::Progress& progress);
// One epoch's row, as a dictionary.
Value history_row(const train::Progress& progress, size_t epoch);

}  // namespace kiln::api
