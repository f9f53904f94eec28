// What `fit` and `run` need from the other ranks that only this layer can see.
#pragma once

#include "api/call.h"
#include "io/files.h"
#include "train/distributed/world.h"

namespace kiln::api {

// Adds a line for each option, such as "batchsize 32".
void add_option_lines(std::vector<std::string>& lines, const std::string& owner,
                      const args::Signature& signature, const args::Options& options);

// Fails unless every rank has the same layers, loss, optimizer and training options.
void agree_on_model(train::World& world, const train::Model& model);

// Restores every rank's model from rank 0's checkpoint, if there is one.
void resume_from_leader(Call& call, train::World& world, const std::optional<io::Path>& checkpoint,
                        train::Model& model);

}  // namespace kiln::api
