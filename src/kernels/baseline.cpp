#include "kernels/products.h"

const kiln::runtime::Kernels kiln::runtime::baseline_kernels = kernels_named("baseline");
