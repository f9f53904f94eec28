#include "nn/composites/catalog.h"

namespace kiln::nn {

void add_composites(Kinds& kinds) {
  add_adapter(kinds);
  add_attentions(kinds);
  add_branches(kinds);
  add_containers(kinds);
  add_embeddings(kinds);
  add_ensemble(kinds);
  add_holders(kinds);
  add_parallels(kinds);
  add_recurrents(kinds);
  add_reversible_norm(kinds);
  add_transformers(kinds);
}

}  // namespace kiln::nn
