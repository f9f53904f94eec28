// Piecewise-linear functions. See kernels.h.
#pragma once

#include "kernels/lanes.h"

namespace kiln::runtime {
namespace {

// Calls `visit` with each element's index, the index of the knot before it, and its interpolation
// weight towards the next knot, from 0 to 1.
template <class Visit>
KILN_INLINE void each_segment(const Curves& curves, const float* x, int64_t rows, Visit visit) {
  const int64_t features = curves.features, count = curves.count;
  for (int64_t feature = 0; feature < features; ++feature) {
    const float* knots = curves.knots + feature * count;
    for (int64_t place = feature; place < rows * features; place += features) {
      // Counting takes no branch, which a binary search would mispredict.
      int64_t segment = 0;
      each_vector(count - 2, [&](int64_t i, int64_t n) {
        const Mask is_passed = load(knots + 1 + i, n) <= x[place];
        segment += hn::CountTrue(of_floats, hn::And(is_passed, hn::FirstN(of_floats, n)));
      });
      const float length = knots[segment + 1] - knots[segment];
      const float share = (x[place] - knots[segment]) / (length > 0 ? length : 1);
      visit(place, feature * count + segment, at_most(at_least(share, 0), 1));
    }
  }
}

KILN_KERNEL void interpolate(const Curves& curves, const float* values, const float* x,
                             int64_t rows, float* y) {
  const int64_t width = curves.width;
  each_segment(curves, x, rows, [&](int64_t place, int64_t knot, Floats share) {
    each_vector(width, [&](int64_t i, int64_t n) {
      const Floats low = load(values + knot * width + i, n);
      const Floats high = load(values + (knot + 1) * width + i, n);
      store(y + place * width + i, multiply_add(share, high - low, low), n);
    });
  });
}

KILN_KERNEL void add_knot_gradients(const Curves& curves, const float* of_y, const float* x,
                                    int64_t rows, float* of_values) {
  const int64_t width = curves.width;
  each_segment(curves, x, rows, [&](int64_t place, int64_t knot, Floats shares) {
    // A masked store would stall the next row's load of the same knot.
    const float share = hn::GetLane(shares.v);
    const float* __restrict given = of_y + place * width;
    float* __restrict low = of_values + knot * width;
#pragma omp simd
    for (int64_t i = 0; i < width; ++i) {
      low[i] += (1 - share) * given[i];
      low[width + i] += share * given[i];
    }
  });
}

}  // namespace
}  // namespace kiln::runtime
