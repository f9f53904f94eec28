// What `fit` learns and checks before its first epoch.
#pragma once

#include "data/source.h"
#include "train/distributed/world.h"
#include "train/model.h"

namespace kiln::train {

// Fails if the model was last trained on a custom loss, since a model does not keep that function.
void check_needs_no_custom_loss(const Model& model);
// Checks that a model's built-in loss suits the encoding that the model already has.
void check_loss_suits_encoding(const Model& model);

// Learns an encoding from the source. `loss` is null if the loss is a custom function.
data::EncodingPointer learnt_encoding(const nn::Module* loss, data::Source& source, World& world);

// The model's encoding or, if it has none, one that is learnt from the source.
data::EncodingPointer encoding_for(const Model& model, bool has_custom_loss, data::Source& source,
                                   World& world);

// Infers any sizes of 0N, and tries the network on a few rows.
void prepare_network(nn::Module& module, const data::Source& source,
                     const data::Encoding& encoding);

// Warns of what is allowed, but is probably not what the user expects.
void warn_of_surprises(nn::Module& module, const data::Encoding& encoding, bool has_custom_loss);

}  // namespace kiln::train
