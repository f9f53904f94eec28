#pragma once

#include "nn/kind.h"

namespace kiln::nn {

// Adds every module kind in this folder, through the functions below: one for each file.
void add_layers(Kinds& kinds);

void add_activations(Kinds& kinds);
void add_convolutions(Kinds& kinds);
void add_distances(Kinds& kinds);
void add_dropouts(Kinds& kinds);
void add_image_transforms(Kinds& kinds);
void add_linear_layers(Kinds& kinds);
void add_member_layers(Kinds& kinds);
void add_normalizations(Kinds& kinds);
void add_paddings(Kinds& kinds);
void add_piecewise(Kinds& kinds);
void add_poolings(Kinds& kinds);
void add_resamplings(Kinds& kinds);
void add_shape_layers(Kinds& kinds);

// Functional forms whose inputs or options differ from those of any module.
void add_layer_function_kinds(Kinds& kinds);

void add_activation_functions(Kinds& kinds);
void add_distance_functions(Kinds& kinds);
void add_linear_functions(Kinds& kinds);
void add_shape_functions(Kinds& kinds);

}  // namespace kiln::nn
