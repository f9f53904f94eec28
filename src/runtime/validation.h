// Checks a program that comes from a file, before anything is bound or run.
#pragma once

#include "runtime/program.h"

namespace kiln::runtime {

// Fails unless every step stays within its buffers, weights and state, and reads only what has
// been computed in its phase. The buffers need not have been placed. External steps are refused.
void check_program(const Program& program);

}  // namespace kiln::runtime
