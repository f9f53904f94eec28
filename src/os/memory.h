// How much memory the process may have, and guards and hints for large allocations.
#pragma once

#include <cstddef>
#include <string_view>

namespace kiln {

struct MemoryLimit {
  double bytes;
  const char* source;  // "this machine's memory"
};

// The least of the machine's memory, the control group's limit and the process's own, as they were
// at the first call. Beyond the first two, the system ends the process and does not refuse it.
const MemoryLimit& memory_limit();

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

// Page faults are most of the cost of filling a fresh block, and huge pages need far fewer.
void prefer_huge_pages(void* block, size_t bytes);
// The same for a block of whole huge pages, however few.
inline constexpr size_t huge_page_bytes = size_t{2} << 20;
void use_huge_pages(void* block, size_t bytes);

// The bytes that can be used in a block from malloc.
size_t allocated_size(void* block);

// 0 if it is not known.
size_t level_2_cache_bytes();

}  // namespace kiln
