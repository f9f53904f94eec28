// The first part of a plan's file: its network and its options.
#pragma once

#include "plan/archive.h"
#include "plan/plan.h"

namespace kiln::plan {

// Fails, and names the step, if one needs ATen or q.
void write_network(Writer& writer, const Setup& setup);
// Gives a plan that has no state yet. Fails unless all its parts agree.
PlanPointer read_network(Reader& reader, Intern intern);

}  // namespace kiln::plan
