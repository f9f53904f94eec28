// Copies a file's weights into a module, as load_state_dict does.
#pragma once

#include <variant>

#include "io/key_matching.h"
#include "os/files.h"

namespace kiln::io {

// All keys or none, or those under some names.
using AllowedKeys = std::variant<bool, std::vector<std::string>>;

struct LoadIntoOptions {
  Renaming rename;
  AllowedKeys missing = false;
  AllowedKeys extra = false;
  bool check = false;
};

// Says how each key was paired. The module is unchanged if this fails, or with `check`. Errors name
// `path` as the source of the weights.
std::vector<WeightPair> load_into(nn::Module& module, const NamedTensors& weights,
                                  const LoadIntoOptions& options, const Path& path);

}  // namespace kiln::io
