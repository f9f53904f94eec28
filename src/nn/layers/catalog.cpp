#include "nn/layers/catalog.h"

namespace kiln::nn {
namespace {

void mark_as_promoting(Kinds& kinds, size_t first) {
  for (size_t i = first; i < kinds.size(); ++i) kinds[i].promotes_integers = true;
}

}  // namespace

void add_layers(Kinds& kinds) {
  const size_t first = kinds.size();
  add_activations(kinds);
  add_convolutions(kinds);
  add_distances(kinds);
  add_dropouts(kinds);
  add_image_transforms(kinds);
  add_linear_layers(kinds);
  add_member_layers(kinds);
  add_normalizations(kinds);
  add_paddings(kinds);
  add_piecewise(kinds);
  add_poolings(kinds);
  add_resamplings(kinds);
  add_shape_layers(kinds);
  mark_as_promoting(kinds, first);
}

void add_layer_function_kinds(Kinds& kinds) {
  const size_t first = kinds.size();
  add_activation_functions(kinds);
  add_distance_functions(kinds);
  add_linear_functions(kinds);
  add_shape_functions(kinds);
  mark_as_promoting(kinds, first);
}

}  // namespace kiln::nn
