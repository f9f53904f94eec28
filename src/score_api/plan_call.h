// The interface between the functions on plans and a call from q. kiln.so and kilnscore.so each
// implement it, since their handles differ.
#pragma once

#include "args/reader.h"

namespace kiln::plan {
class Plan;
}

namespace kiln::api {

using args::Reader;
using k::Value;
using k::View;
using k::Views;

class PlanCall : public args::Objects {
 public:
  explicit PlanCall(Views arguments) : arguments_(arguments) {}

  // For a function of higher rank.
  View argument(size_t index) const { return arguments_[index]; }
  // Fails unless the value is a handle on a plan, which then lasts until the call ends. `name` is
  // the argument's name, for errors.
  virtual plan::Plan& need_plan(View value, std::string_view name) = 0;

 private:
  Views arguments_;
};

}  // namespace kiln::api
