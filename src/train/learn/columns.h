// How `learn` treats each column, and which loss it takes, judged from a table or a first chunk.
#pragma once

#include "encoding/roles.h"
#include "nn/module.h"

namespace kiln::train {

struct ColumnChoice {
  data::Roles roles;
  std::vector<std::string> left_out;  // features that hold nothing to learn from
};

// Keeps any choices that `roles` already has. `chooses_nulls` is false if the user set `nulls`.
ColumnChoice choose_columns(const data::Roles& roles, const data::Table& sample, bool is_whole,
                            bool chooses_nulls);

// `roles` must be complete. A target with extreme outliers is given the encoding `robust` in them.
nn::Loss choose_loss(data::Roles& roles, const data::Table& sample);

}  // namespace kiln::train
