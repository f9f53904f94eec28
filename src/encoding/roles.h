// The options of `fit` that say which part each column plays. A model keeps them.
#pragma once

#include <map>
#include <optional>

#include "encoding/table.h"

namespace kiln::data {

struct Roles {
  std::vector<std::string> x;
  std::vector<std::string> y;
  std::vector<std::string> by;
  std::optional<std::string> time;
  std::optional<std::string> weight;
  std::optional<int64_t> window;
  std::map<std::string, std::vector<std::string>> encode;
  std::string nulls = "error";
  std::optional<std::string> scaleby;
  int64_t mincount = 1;
  bool partial = false;
  std::optional<int64_t> outputs;

  // Checks the options after they are parsed (see args/signature.h).
  void finish() const;
  // With `x` and `y` filled in from a table, if they were left out.
  Roles completed(const Table& table) const;
  // Whether a row's input depends on the rows before it in its group.
  bool looks_back() const;

  bool operator==(const Roles&) const = default;
};

}  // namespace kiln::data
