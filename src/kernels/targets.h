// What each compilation of target.cpp defines. Only dispatch.cpp chooses among them.
#pragma once

#include "kernels/kernels.h"

namespace kiln::runtime::targets {

// SSE2 on x86-64, and NEON on Arm.
extern const Kernels baseline;

extern const Kernels avx2, avx512;
extern const Multiplier avx512vnni, avx512bf16;
extern const Multiplier neondot, neonbf16;

}  // namespace kiln::runtime::targets
