// Where a plan's packed weights lie. In ordinary pages they fall unevenly on the sets of the cache,
// so weights that would fit in it do not stay there; in a huge page they are contiguous.
#pragma once

#include "tensor/aten.h"

namespace kiln::plan {

class WeightStore {
 public:
  // `bytes` is roughly what will be kept. A small plan is not worth a huge page.
  explicit WeightStore(int64_t bytes) : uses_huge_pages_(bytes >= (128 << 10)) {}

  // A contiguous tensor's bytes, which last as long as the result.
  Tensor keep(const Tensor& weights);

 private:
  bool uses_huge_pages_;
  Tensor free_;
};

}  // namespace kiln::plan
