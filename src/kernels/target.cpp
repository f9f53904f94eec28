// Compiled once for each instruction set, with KILN_TARGET as its name: see cmake/kernels.cmake.
#include "kernels/columns.h"
#include "kernels/curves.h"
#include "kernels/dot_products.h"
#include "kernels/dropout.h"
#include "kernels/small_products.h"
#include "kernels/targets.h"

namespace kiln::runtime {

#if defined(KILN_ONLY_INT8)
const Multiplier targets::KILN_TARGET = narrow_multiplier<Int8Arithmetic>(HWY_STR(KILN_TARGET));
#elif defined(KILN_ONLY_BFLOAT16)
const Multiplier targets::KILN_TARGET = narrow_multiplier<Bfloat16Arithmetic>(HWY_STR(KILN_TARGET));
#else
const Kernels targets::KILN_TARGET{
    .name = HWY_STR(KILN_TARGET),
    .tile_width = strip_columns,
    .floats = {HWY_STR(KILN_TARGET), 1, 0, multiply_floats},
    .bfloat16 = narrow_multiplier<Bfloat16Arithmetic>(HWY_STR(KILN_TARGET)),
    .int8 = narrow_multiplier<Int8Arithmetic>(HWY_STR(KILN_TARGET)),
    .widen = widen,
    .finish_rows = finish_rows,
    .product = product,
    .activate = activate,
    .combine = combine,
    .choose = choose,
    .layer_norm = layer_norm,
    .rms_norm = rms_norm,
    .softmax = softmax,
    .gather_rows = gather_rows,
    .pool_rows = pool_rows,
    .reduce_rows = reduce_rows,
    .lstm_cells = lstm_cells,
    .gru_cells = gru_cells,
    .interpolate = interpolate,
    .add_knot_gradients = add_knot_gradients,
    .relu_and_drop = relu_and_drop,
    .pass_where_positive = pass_where_positive,
    .read_doubles = read_column<double>,
    .read_floats = read_column<float>,
    .scale_into_rows = scale_into_rows,
    .sums_about_first = sums_about_first,
};
#endif

}  // namespace kiln::runtime
