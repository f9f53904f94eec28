// The second part of a plan's file: its counts, and each group's state and rows. A symbol is stored
// as its text, since its address holds for one process only.
#pragma once

#include "plan/archive.h"
#include "plan/plan.h"

namespace kiln::plan {

void write_state(Writer& writer, const Setup& setup, const State& state);
// `state` must be empty. Fails unless what is read suits the setup.
void read_state(Reader& reader, const Setup& setup, State& state);

}  // namespace kiln::plan
