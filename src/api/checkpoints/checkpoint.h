// Any object as one safetensors file. docs/checkpoints.md describes the format.
#pragma once

#include <map>

#include "api/call.h"
#include "args/q_code.h"
#include "io/files.h"

namespace kiln::api {

// Replaces the file, or leaves it as it was.
void save_object(Call& call, const io::Path& path, const Object& object);

struct Checkpoint {
  Object object;
  // The CPU's generator when the file was saved. Empty for a file from another program.
  std::optional<at::Generator> random;
};

// `callbacks` has the q code of each callback module, by label. If it is null, the modules are only
// to be looked at, and their callbacks do nothing.
Checkpoint load_checkpoint(Call& call, const io::Path& path,
                           const std::map<std::string, args::QCode>* callbacks);

// Gives each rank's model the tensors, flags, optimizer state, encoding and progress of rank 0's
// checkpoint, if there is one, and sets the CPU's generator, or changes nothing. The model keeps
// its own loss, callbacks, data and options, and its parameters remain the same tensors.
// train/fit/resume.h says which of the user's changes outlast this.
void resume_from_file(Call& call, train::World& world, const std::optional<io::Path>& checkpoint,
                      train::Model& model);

}  // namespace kiln::api
