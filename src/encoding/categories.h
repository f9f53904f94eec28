// The order and the names of categories.
#pragma once

#include "encoding/cells.h"
#include "encoding/encoding.h"

namespace kiln::data {

// The position among a feature's categories, which are sorted, or -1.
int32_t category_position(const Field& field, const std::string& name);

// Symbols sort by their bytes, and anything else by value.
bool category_precedes(Type type, const std::string& left, const std::string& right);

// A category as q would show it. A temporal one is kept as its count of ticks.
std::string category_label(Type type, const std::string& name);

}  // namespace kiln::data
