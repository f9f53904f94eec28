// Sizes that may be given as 0N, to be inferred later.
#pragma once

#include "args/signature.h"

namespace kiln::args {

// The value that stands for 0N in a struct of options. No real size is zero.
inline constexpr int64_t unknown_size = 0;

// Makes a field of one or more longs, each at least 1, also accept and report 0N.
Field inferable(Field field);

}  // namespace kiln::args
