#include "nn/losses/catalog.h"

#include "nn/layers/catalog.h"

namespace kiln::nn {

void add_losses(Kinds& kinds) {
  add_distances(kinds);
  for (Kind& kind : kinds) {
    kind.is_functional = false;  // the modules of the same names export the functions
    kind.promotes_integers = true;
  }
  add_binary_losses(kinds);
  add_classification_losses(kinds);
  add_ranking_losses(kinds);
  add_regression_losses(kinds);
  add_sequence_losses(kinds);
  add_trading_losses(kinds);
}

}  // namespace kiln::nn
