// Any object as one safetensors file. docs/checkpoints.md describes the format.
#pragma once

#include "io/checkpoint/callbacks.h"
#include "io/checkpoint/saved.h"
#include "os/files.h"

namespace kiln::io {

// Replaces the file atomically: a failure leaves the old file intact.
void save_object(const Path& path, const Saved& object);

struct Checkpoint {
  Saved object;
  // The CPU's generator when the file was saved. Empty for a file from another program.
  std::optional<at::Generator> random;
};

// If `callbacks` is null, the modules are only for inspection, and must not be run.
Checkpoint load_checkpoint(const Path& path, const Callbacks* callbacks);

// The fitted model in rank 0's file, on every rank. Null if there is no such file.
train::ModelPointer fitted_model_in(train::World& world, const Path& checkpoint);

// If rank 0 has the checkpoint, gives each rank's model its tensors, flags, optimizer state,
// encoding and progress, and sets the CPU's generator. A failure changes nothing. The model keeps
// its own loss, callbacks, data and options, and its parameters remain the same tensors.
// train/fit/resume.h says which of the user's changes are kept.
void resume_from_file(train::World& world, const std::optional<Path>& checkpoint,
                      train::Model& model);

}  // namespace kiln::io
