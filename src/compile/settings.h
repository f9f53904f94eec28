// The options of `compile`.
#pragma once

#include "args/column_names.h"
#include "args/duration.h"
#include "args/signature.h"
#include "plan/options.h"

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

  // These are for the plan, and do not change what is compiled.
  plan::Options plan_options() const;
  std::optional<args::ColumnNames> columns;
  std::optional<std::string> bad;
  std::optional<std::variant<double, std::chrono::nanoseconds>> leap;
  std::optional<int64_t> maxgroups;
  std::optional<bool> drift;
};

const args::Signature& settings_signature();

}  // namespace kiln::compile
