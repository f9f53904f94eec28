// Any object as one safetensors file. docs/checkpoints.md describes the format.
#pragma once

#include "io/checkpoint/callbacks.h"
#include "io/checkpoint/saved.h"
#include "os/files.h"

namespace kiln::io {

// Replaces the file, or leaves it as it was.
void save_object(const Path& path, const Saved& object);

struct Checkpoint {
  Saved object;
  // The CPU's generator when the file was saved. Empty for a file from another program.
  std::optional<at::Generator> random;
};

// Without `callbacks`, the modules are only to be looked at, and cannot be run.
Checkpoint load_checkpoint(const Path& path, const Callbacks* callbacks);

// The fitted model in rank 0's file, on every rank. Null if there is no such file.
train::ModelPointer fitted_model_in(train::World& world, const Path& checkpoint);

// Gives each rank's model the tensors, flags, optimizer state, encoding and progress of rank 0's
// checkpoint, if there is one, and sets the CPU's generator, or changes nothing. The model keeps
// its own loss, callbacks, data and options, and its parameters remain the same tensors.
// train/fit/resume.h says which of the user's changes outlast this.
void resume_from_file(train::World& world, const std::optional<Path>& checkpoint,
                      train::Model& model);

}  // namespace kiln::io
