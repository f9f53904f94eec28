#include "tensor/memory.h"

#include "base/error.h"
#include "tensor/convert.h"
#include "tensor/dtype.h"

namespace kiln::tensor {

void check_sizes(at::IntArrayRef sizes) {
  if (sizes.size() > max_dimensions) {
    fail("the size has ", sizes.size(), " dimensions; the limit is ", max_dimensions);
  }
  if (std::ranges::any_of(sizes, [](int64_t size) { return size < 0; })) {
    fail("the size must not be negative, got ", shape_text(sizes));
  }
}

void check_dense_fits(at::IntArrayRef sizes, at::ScalarType type) {
  check_sizes(sizes);
  if (std::ranges::count(sizes, 0) > 0) return;
  auto bytes = static_cast<double>(c10::elementSize(type));
  for (const int64_t size : sizes) bytes *= static_cast<double>(size);
  check_fits_in_memory(bytes, "the tensor");
}

}  // namespace kiln::tensor
