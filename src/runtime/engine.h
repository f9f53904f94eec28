// What does a plan's arithmetic on this processor: Kiln's vector kernels, and libxsmm's JIT.
// Both use the widest instruction set, unless libtorch's variable ATEN_CPU_CAPABILITY lowers it.
#pragma once

#include "kernels/kernels.h"

namespace kiln::runtime {

const Kernels& kernels();

bool is_built_with_libxsmm();
// False also on a processor without AVX2.
bool uses_libxsmm();

// A matrix product of one shape.
class Product {
 public:
  explicit Product(ProductShape shape);

  void operator()(const float* a, const float* b, float* c) const {
    jitted_ ? jitted_(a, b, c) : kernels().product(shape_, a, b, c);
  }

 private:
  ProductShape shape_;
  void (*jitted_)(const float*, const float*, float*, ...) = nullptr;
};

}  // namespace kiln::runtime
