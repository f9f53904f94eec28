// Guards and hints for large allocations.
#pragma once

#include <cstddef>
#include <string_view>

#include "tensor/aten.h"

namespace kiln::tensor {

// Refuses what could never fit. Running out of q's heap, or touching more pages than the machine
// has, would end the process.
void check_fits_in_memory(double bytes, std::string_view what);

// Has `check_fits_in_memory` refuse more than this on the calling thread. It is for sizes that a
// file asks for, which a small file could otherwise set to all the machine's memory.
class FileMemoryBudget {
 public:
  explicit FileMemoryBudget(double bytes);
  ~FileMemoryBudget();
  FileMemoryBudget(const FileMemoryBudget&) = delete;
  FileMemoryBudget& operator=(const FileMemoryBudget&) = delete;

 private:
  double previous_;
};

// Refuses negative sizes and too many dimensions.
void check_sizes(at::IntArrayRef sizes);

// The same, and refuses a dense tensor of this shape and type that could never fit.
void check_dense_fits(at::IntArrayRef sizes, at::ScalarType type);

// Page faults are most of the cost of filling a fresh block, and huge pages need far fewer.
void prefer_huge_pages(void* block, size_t bytes);

// A vector of zeros that is to hold something for each row of a table.
template <class Item>
std::vector<Item> large_vector(size_t count) {
  std::vector<Item> items;
  items.reserve(count);
  prefer_huge_pages(items.data(), count * sizeof(Item));
  items.resize(count);
  return items;
}

}  // namespace kiln::tensor
