#pragma once

#include "nn/kind.h"

namespace kiln::nn {

// Adds every loss, through the functions below: one for each file.
void add_losses(Kinds& kinds);

void add_binary_losses(Kinds& kinds);
void add_classification_losses(Kinds& kinds);
void add_ranking_losses(Kinds& kinds);
void add_regression_losses(Kinds& kinds);
void add_sequence_losses(Kinds& kinds);
void add_trading_losses(Kinds& kinds);

// Functional forms whose inputs differ from those of any loss module.
void add_loss_function_kinds(Kinds& kinds);

}  // namespace kiln::nn
