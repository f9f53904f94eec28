#pragma once

#include "nn/kind.h"

namespace kiln::nn {

// Adds every kind in this folder, through the functions below: one for each file.
void add_composites(Kinds& kinds);

void add_adapter(Kinds& kinds);
void add_attentions(Kinds& kinds);
void add_branches(Kinds& kinds);
void add_containers(Kinds& kinds);
void add_embeddings(Kinds& kinds);
void add_ensemble(Kinds& kinds);
void add_holders(Kinds& kinds);
void add_parallels(Kinds& kinds);
void add_recurrents(Kinds& kinds);
void add_reversible_norm(Kinds& kinds);
void add_transformers(Kinds& kinds);

}  // namespace kiln::nn
