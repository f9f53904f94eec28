// Code is never loaded from a checkpoint, so the caller supplies each callback module's q function.
#pragma once

#include <map>

#include "args/q_code.h"
#include "nn/module.h"

namespace kiln::io {

// The function of each callback module, by its label.
using CallbackFunctions = std::map<std::string, args::QCode>;

struct Callbacks {
  CallbackFunctions functions;
  // Sets up a newly loaded callback module so that it can call q.
  std::function<void(nn::Module&)> connect = [](nn::Module&) {};
};

}  // namespace kiln::io
