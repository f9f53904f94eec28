// Places a program's buffers in one block of memory, by their lifetimes.
#pragma once

#include "runtime/program.h"

namespace kiln::runtime {

// Sets the offsets of the buffers, and the size of their block.
void place_buffers(Program& program);

}  // namespace kiln::runtime
