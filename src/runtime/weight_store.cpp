#include "runtime/weight_store.h"

#include <cstring>
#include <utility>

#include "os/memory.h"

namespace kiln::runtime {

void* WeightStore::allocate(size_t bytes) {
  constexpr size_t cache_line = 64;
  const auto in_whole = [&](size_t unit) { return (bytes + unit - 1) / unit * unit; };
  bytes = in_whole(cache_line);
  if (unused_.size() < bytes) {
    const size_t alignment = uses_huge_pages_ ? huge_page_bytes : cache_line;
    const size_t size = in_whole(alignment);
    auto& block = blocks_.emplace_back();
    block.reset(static_cast<std::byte*>(std::aligned_alloc(alignment, size)));
    if (!block) throw std::bad_alloc();
    if (uses_huge_pages_) use_huge_pages(block.get(), size);
    unused_ = {block.get(), size};
  }
  return std::memset(std::exchange(unused_, unused_.subspan(bytes)).data(), 0, bytes);
}

}  // namespace kiln::runtime
