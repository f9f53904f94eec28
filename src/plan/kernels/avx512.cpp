#include "plan/kernels/products.h"

const kiln::plan::Kernels kiln::plan::avx512_kernels = kernels_named("avx512");
