// From a module to a program.
#pragma once

#include "data/encoding.h"
#include "nn/module.h"
#include "plan/program.h"

namespace kiln::plan {

struct Settings {
  std::optional<std::vector<int64_t>> size;
  std::string weights = "float";
  std::optional<int64_t> window;
  bool carry = false;
  bool probabilities = false;
  std::optional<std::string> device;
};

const args::Signature& settings_signature();

struct Compiled {
  Program program;
  // The steps that an input has when it is fed a row at a time, or 0.
  int64_t window = 0;
  // For a module with no encoding: the size of what it is fed, and whether that is indices.
  std::vector<int64_t> size;
  bool takes_indices = false;
};

// `encoding` may be null. Later changes to the module do not reach the program.
Compiled compile(nn::Module& module, const data::Encoding* encoding, const Settings& settings);

}  // namespace kiln::plan
