// The functions that take tables.
#pragma once

#include "api/function.h"
#include "train/fit/progress.h"

namespace kiln::api {

void add_bind_functions(Functions& functions);
void add_fit_functions(Functions& functions);
void add_inspection_functions(Functions& functions);
void add_tune_functions(Functions& functions);
void add_walk_functions(Functions& functions);

class FitOptions;

// The implementation of `fit`. Must be called inside World::run_collectively.
std::shared_ptr<const train::Progress> fit_with_options(const train::ModelPointer& model, View data,
                                                        const FitOptions& options,
                                                        train::World& world);

Value history_table(const train::Progress& progress);
// One epoch's row, as a dictionary.
Value history_row(const train::Progress& progress, size_t epoch);

}  // namespace kiln::api
