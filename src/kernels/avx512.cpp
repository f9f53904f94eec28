#include "kernels/products.h"

const kiln::runtime::Kernels kiln::runtime::avx512_kernels = kernels_named("avx512");
