// A search along a line for a step that meets the strong Wolfe conditions.
// Nocedal and Wright, "Numerical Optimization", algorithms 3.5 and 3.6, with PyTorch's safeguards.
#pragma once

#include "tensor/aten.h"

namespace kiln::optim {

// The loss, its directional derivative and its gradient at one step length.
struct Probe {
  double step = 0;
  double loss = 0;
  double slope = 0;
  Tensor gradient;
};

struct LineSearch {
  std::function<Probe(double step)> measure;
  // The calls of `measure` allowed after the first.
  int64_t budget;
  // Steps closer than this are not told apart.
  double resolution;

  Probe run(const Probe& origin, double first_step) const;
};

}  // namespace kiln::optim
