#include "plan/kernels/products.h"

const kiln::plan::Kernels kiln::plan::avx2_kernels = kernels_named("avx2");
