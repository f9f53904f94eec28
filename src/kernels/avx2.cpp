#include "kernels/products.h"

const kiln::runtime::Kernels kiln::runtime::avx2_kernels = kernels_named("avx2");
