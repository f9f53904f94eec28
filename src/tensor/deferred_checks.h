// A CUDA graph cannot read a value back, so it cannot stop at a bad one. While one of these lives,
// a check of values on this thread raises a flag on the device instead, and work goes on with
// harmless values. Its owner must then discard the work.
#pragma once

#include "tensor/aten.h"

namespace kiln::tensor {

class DeferredChecks {
 public:
  // `failed` is one real, which a bad value sets to 1.
  explicit DeferredChecks(Tensor failed);
  ~DeferredChecks();
  DeferredChecks(const DeferredChecks&) = delete;
  DeferredChecks& operator=(const DeferredChecks&) = delete;

  // Null unless checks of this tensor are deferred.
  static const DeferredChecks* of(const Tensor& values);

  // The values, with `harmless` wherever they are not `valid`.
  Tensor require(const Tensor& values, const Tensor& valid, const at::Scalar& harmless) const;

 private:
  const Tensor failed_;
  const DeferredChecks* const outer_;
};

}  // namespace kiln::tensor
