// What `help` says of ATen's operators.
#pragma once

#include <string>

#include "k/value.h"

namespace kiln::api {

bool is_operator(const std::string& name);
// The signatures of `name` or `name.overload`. Fails as a call would if there are none.
k::Value operator_help(const std::string& name);
k::Value operator_table();
k::Value refusal_table();

}  // namespace kiln::api
