// Matrix products that libxsmm JIT-compiles for their shape, with Kiln's kernel as the fallback.
#pragma once

#include "kernels/kernels.h"

namespace kiln::runtime {

bool is_built_with_libxsmm();
// False also on a processor without AVX2.
bool uses_libxsmm();

// Row-major c = b * a, where b is n x k and a is k x m. lda, ldb and ldc are the row strides.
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
