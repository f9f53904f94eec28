#pragma once

#include <unistd.h>

namespace kiln::tensor {

// In bytes.
inline double physical_memory() {
  static const double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  return bytes;
}

}  // namespace kiln::tensor
