// The options of `compile`.
#pragma once

#include "args/signature.h"

namespace kiln::compile {

struct Settings {
  std::optional<std::vector<int64_t>> size;
  std::string weights = "float";
  std::optional<int64_t> window;
  bool carry = false;
  bool probabilities = false;
  std::optional<std::string> device;
  bool trace = false;
  std::string arithmetic = "float";
};

const args::Signature& settings_signature();

}  // namespace kiln::compile
