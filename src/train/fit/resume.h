// What `resume` takes from an earlier run. With nothing changed, the run goes on bit for bit. What
// the user has changed since is kept.
#pragma once

#include "train/fit/epochs.h"
#include "train/fit/monitor.h"

namespace kiln::train {

// Gives a model the state of a checkpoint's through `restore`, unless its weights are newer, and
// then puts back the optimizer's options and the gradient flags that the user has changed.
void resume_from_checkpoint(Model& model, const Model& saved, World& world,
                            c10::function_ref<void()> restore);

// The earlier progress under new settings. Fails if the history would change its columns.
Progress continued(const Progress& earlier, FitSettings settings, std::vector<std::string> columns);

// Finds what has changed since the last epoch. New weights, or a new meaning for the monitored
// figure, make the best epoch obsolete. Any change gives training its whole patience again.
void allow_for_changes(Progress& progress, const Model& model, const Epochs& epochs,
                       const Monitor& monitor, World& world);

// Notes the weights and the tuning that `fit` leaves a model with, to tell later changes by.
void note_model(Progress& progress, const Model& model);

// For a checkpoint that was written without fingerprints or the number of its best epoch.
void complete_older_progress(Progress& progress, const Model& model);

}  // namespace kiln::train
