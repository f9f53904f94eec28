// Checks that all the ranks are about to train the same model in the same way. Each check fails
// with the first difference that it finds, and does nothing in a single process.
#pragma once

#include "train/distributed/world.h"
#include "train/model.h"

namespace kiln::data {
struct Roles;
class Source;
}  // namespace kiln::data

namespace kiln::train {

struct FitSettings;

// Compares the layers, loss, optimizer and training options.
void agree_on_model(World& world, const Model& model);
// As agree_on_model, and also compares the options of `fit`.
void agree_on_fit(World& world, const Model& model, const data::Roles& roles,
                  const FitSettings& settings, bool has_custom_loss);
// Compares the amounts of data, the encoding, and the history that is being resumed.
void agree_on_data(World& world, const data::Source& source, const data::Encoding& encoding,
                   const Progress& progress);

}  // namespace kiln::train
