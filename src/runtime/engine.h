// Matrix products that libxsmm compiles for their shape, where it is there to do so.
#pragma once

#include "kernels/kernels.h"

namespace kiln::runtime {

bool is_built_with_libxsmm();
// False also on a processor without AVX2.
bool uses_libxsmm();

// c = b times a, for n rows of b and c, k lines of a, and m columns. The rest are strides of rows.
struct ProductShape {
  int m, n, k, lda, ldb, ldc;
};

// A matrix product of one shape. Unless it is jitted, c must be contiguous.
class Product {
 public:
  explicit Product(ProductShape shape);

  void operator()(const float* a, const float* b, float* c) const {
    if (jitted_) return jitted_(a, b, c);
    kernels().product({b, shape_.ldb, 1}, {a, shape_.lda, 1}, nullptr, shape_.n, shape_.k, shape_.m,
                      c, nullptr);
  }
  bool is_jitted() const { return jitted_ != nullptr; }

 private:
  ProductShape shape_;
  void (*jitted_)(const float*, const float*, float*, ...) = nullptr;
};

}  // namespace kiln::runtime
