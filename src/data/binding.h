// The encoding of a network that was trained elsewhere, which the user gives to `bind`.
#pragma once

#include <map>

#include "encoding/encoding.h"

namespace kiln::data {

// A scaler's means or deviations.
struct GivenNumbers {
  std::vector<double> listed;  // for the scaled features, in order
  std::map<std::string, std::vector<double>> by_column;
};

// An encoder's categories, named as category_at names them, in the network's order.
struct GivenCategories {
  Type type = Type::symbol;
  std::vector<std::string> names;
};

struct Binding {
  Roles roles;
  GivenNumbers mean, deviation;
  std::map<std::string, GivenCategories> categories, classes;
  // The columns whose types are known, with no data.
  std::map<std::string, Column> schema;
  // What the outputs are: "values", "logits" or "probabilities".
  std::optional<std::string> output;
};

// An encoding with its features, and as yet no targets.
Encoding bound_features(const Binding& binding);
// Adds the targets for a network with this many outputs. The caller must check that the widths
// agree.
void add_bound_targets(Encoding& encoding, const Binding& binding, int64_t outputs);

// Kiln sorts a feature's categories and reserves code 0, which the network's own encoder did not.
// These two functions map between the orders. Each result is empty if no feature needs it.

// For each float input of the network, its position among the encoding's floats.
std::vector<int64_t> network_floats(const Encoding& encoding, const Binding& binding);
// The network's code for each of the encoding's indices, or -1 if it has none.
std::vector<int64_t> network_codes(const Encoding& encoding, const Binding& binding);

}  // namespace kiln::data
