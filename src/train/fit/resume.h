// What `resume` restores from an earlier run. With nothing changed, the run continues bit for bit.
// Changes that the user has made since are kept.
#pragma once

#include "train/fit/epochs.h"
#include "train/fit/monitor.h"

namespace kiln::train {

// Calls `restore` to give `model` the state of `saved`, unless `model` has newer weights. Then
// reapplies the optimizer options and requires_grad flags that the user has changed.
void resume_from_checkpoint(Model& model, const Model& saved, World& world,
                            c10::function_ref<void()> restore);

// The earlier progress under new settings. Fails if the history would change its columns.
Progress continued(const Progress& earlier, FitSettings settings, std::vector<std::string> columns);

// Finds what has changed since the last epoch. The best epoch is forgotten if the weights are new,
// or the rows or loss behind the monitored metric are. Any change resets the count of patience.
void allow_for_changes(Progress& progress, const Model& model, const Epochs& epochs,
                       const Monitor& monitor, World& world);

// Records the fingerprints of the weights and the optimizer's options, to detect later changes.
void note_model(Progress& progress, const Model& model);

// Fills in the fingerprints and the best epoch's number, which an older checkpoint may lack.
void complete_older_progress(Progress& progress, const Model& model);

}  // namespace kiln::train
