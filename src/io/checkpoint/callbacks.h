// Code is never taken from a file, so whoever loads one gives the code of its callback modules.
#pragma once

#include <map>

#include "args/q_code.h"
#include "nn/module.h"

namespace kiln::io {

// The function of each callback module, by its label.
using CallbackFunctions = std::map<std::string, args::QCode>;

struct Callbacks {
  CallbackFunctions functions;
  // Lets a new callback module reach q.
  std::function<void(nn::Module&)> connect = [](nn::Module&) {};
};

}  // namespace kiln::io
