// Pairs a file's tensors with a module's, as load_state_dict does. Nothing here changes either.
#pragma once

#include <map>

#include "nn/module.h"

namespace kiln::io {

// From names, or their leading dotted parts, to what replaces them. The longest that fits is used.
struct Renaming : std::map<std::string, std::string> {};  // a type of its own, for its codec

// Whether a name is this one, or lies under it. Every name lies under the empty one.
bool lies_under(std::string_view name, std::string_view prefix);
// "module." and "module" mean the same.
std::string without_final_dot(std::string prefix);

// Fails if two names would become one.
NamedTensors renamed(const NamedTensors& tensors, const Renaming& renaming);

// Parameters and buffers, under every name that each has.
NamedTensors state_dict(nn::Module& module);

struct WeightPair {
  std::string key;
  std::string problem;  // "missing", "extra", "shape", "dtype", or empty
  Tensor own;           // undefined if extra
  Tensor given;         // undefined if missing
};

std::vector<WeightPair> pair_weights(const NamedTensors& own, const NamedTensors& given);

}  // namespace kiln::io
