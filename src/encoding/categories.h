// The order and the names of categories.
#pragma once

#include "encoding/cells.h"
#include "encoding/encoding.h"

namespace kiln::data {

// A category's position among a feature's sorted categories, or -1.
int32_t category_position(const Field& field, const std::string& name);

// Symbols sort by their bytes, and anything else by value.
bool category_precedes(Type type, const std::string& left, const std::string& right);

// A category as q would display it. A temporal category's name is its underlying count.
std::string category_label(Type type, const std::string& name);

}  // namespace kiln::data
