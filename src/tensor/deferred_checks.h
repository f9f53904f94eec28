// A CUDA graph cannot read a value back to the host, so it cannot stop at a bad value. While a
// DeferredChecks lives, checks of values on this thread set a flag on the device instead, and work
// goes on with harmless values. If the flag is set, the owner must discard the results.
#pragma once

#include "tensor/aten.h"

namespace kiln::tensor {

class DeferredChecks {
 public:
  // `failed` is a float32 scalar, which a bad value sets to 1.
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
