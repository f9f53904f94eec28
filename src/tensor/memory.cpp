#include "tensor/memory.h"

#include <sys/mman.h>

#include <cmath>
#include <memory>
#include <utility>

#include "base/error.h"
#include "tensor/convert.h"
#include "tensor/dtype.h"
#include "tensor/memory_limit.h"

namespace kiln::tensor {
namespace {

thread_local double file_budget = HUGE_VAL;

}  // namespace

FileMemoryBudget::FileMemoryBudget(double bytes) : previous_(std::exchange(file_budget, bytes)) {}

FileMemoryBudget::~FileMemoryBudget() { file_budget = previous_; }

void check_fits_in_memory(double bytes, std::string_view what) {
  const MemoryLimit& limit = memory_limit();
  if (bytes > file_budget) fail(what, " would take far more than the file holds");
  if (bytes <= limit.bytes) return;
  fail(what, " would take ", std::ceil(bytes / 1e8) / 10, " GB; the limit is ", limit.source, ", ",
       std::floor(limit.bytes / 1e8) / 10, " GB");
}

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

void prefer_huge_pages(void* block, size_t bytes) {
  constexpr size_t huge_page = size_t{2} << 20;
  if (bytes < 2 * huge_page || !std::align(huge_page, huge_page, block, bytes)) return;
  madvise(block, bytes - bytes % huge_page, MADV_HUGEPAGE);  // only a hint: failure costs speed
}

}  // namespace kiln::tensor
