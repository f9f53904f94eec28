#include "plan/kernels/products.h"

const kiln::plan::Kernels kiln::plan::baseline_kernels = kernels_named("baseline");
