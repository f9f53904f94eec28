// Sizes that may be given as 0N, to be inferred later.
#pragma once

#include "args/signature.h"

namespace kiln::args {

// How 0N is held in options, where no real size is zero.
inline constexpr int64_t unknown_size = 0;

// Lets a field of one or more longs, which must be at least 1, read and report 0N.
Field inferable(Field field);

}  // namespace kiln::args
