// Guards for the sizes of tensors, and large vectors.
#pragma once

#include "os/memory.h"
#include "tensor/aten.h"

namespace kiln::tensor {

// Refuses negative sizes and too many dimensions.
void check_sizes(at::IntArrayRef sizes);

// The same, and refuses a dense tensor of this shape and type that could never fit.
void check_dense_fits(at::IntArrayRef sizes, at::ScalarType type);

// A vector of zeros, on huge pages where possible, for data with an item for each row of a table.
template <class Item>
std::vector<Item> large_vector(size_t count) {
  std::vector<Item> items;
  items.reserve(count);
  prefer_huge_pages(items.data(), count * sizeof(Item));
  items.resize(count);
  return items;
}

}  // namespace kiln::tensor
