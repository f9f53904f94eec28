#include "tensor/allocator.h"

#include <c10/core/CPUAllocator.h>
#include <c10/core/alignment.h>

#include <array>
#include <bit>
#include <mutex>
#include <utility>

#include "os/memory.h"
#include "tensor/memory.h"

namespace kiln::tensor {
namespace {

// ASan detects an overflow or a use after free only if a block has its exact size and is really
// freed.
#ifdef __SANITIZE_ADDRESS__
constexpr bool caches_blocks = false;
#else
constexpr bool caches_blocks = true;
#endif

constexpr size_t largest_cached_block = size_t{32} << 20;
constexpr size_t most_cached_bytes = size_t{128} << 20;

// Sizes go up by 64 bytes as far as 1 KB, and then in eight steps to each doubling.
constexpr size_t class_at_most(size_t bytes) {
  const size_t units = bytes / 64;
  const size_t shift = std::bit_width(units / 16);
  return 8 * shift + (units >> shift);
}

constexpr size_t bytes_in_class(size_t size_class) {
  const size_t shift = size_class < 16 ? 0 : size_class / 8 - 1;
  return (size_class - 8 * shift) * 64 << shift;
}

static_assert(bytes_in_class(class_at_most(largest_cached_block)) == largest_cached_block);
static_assert(bytes_in_class(class_at_most(2047)) == 1920);

// Free blocks by size. Each holds the address of the next.
class BlockCache {
 public:
  // Null if there is none.
  void* take(size_t size_class) {
    const std::scoped_lock lock(mutex_);
    shelves_[size_class].last_wanted = ++clock_;
    return pop(size_class);
  }

  void keep(void* block, size_t size_class) {
    const std::scoped_lock lock(mutex_);
    bytes_ += bytes_in_class(size_class);
    *static_cast<void**>(block) = std::exchange(shelves_[size_class].first, block);
    if (bytes_ > most_cached_bytes) shrink_to(most_cached_bytes);
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    shrink_to(0);
  }

 private:
  struct Shelf {
    void* first = nullptr;
    uint64_t last_wanted = 0;
  };

  void* pop(size_t size_class) {
    void*& first = shelves_[size_class].first;
    if (!first) return nullptr;
    bytes_ -= bytes_in_class(size_class);
    return std::exchange(first, *static_cast<void**>(first));
  }

  // Evicts the least recently used size classes first.
  void shrink_to(size_t bytes) {
    while (bytes_ > bytes) {
      const auto stalest = std::ranges::min_element(shelves_, {}, [](const Shelf& shelf) {
        return shelf.first ? shelf.last_wanted : UINT64_MAX;
      });
      while (stalest->first && bytes_ > bytes) std::free(pop(stalest - shelves_.begin()));
    }
  }

  std::mutex mutex_;
  std::array<Shelf, class_at_most(largest_cached_block) + 1> shelves_;
  size_t bytes_ = 0;
  uint64_t clock_ = 0;
};

// Tensors are still being freed while the process exits.
static_assert(std::is_trivially_destructible_v<BlockCache>);
constinit BlockCache block_cache;

void* fresh_block(size_t bytes) {
  // With overcommit, the allocation would succeed, and the process would be killed as it was
  // filled.
  if (static_cast<double>(bytes) > memory_limit().bytes) throw std::bad_alloc();
  void* block = nullptr;
  if (posix_memalign(&block, c10::gAlignment, bytes) == 0) return block;
  block_cache.clear();
  if (posix_memalign(&block, c10::gAlignment, bytes) == 0) return block;
  throw std::bad_alloc();
}

void* acquire_block(size_t bytes) {
  if (bytes == 0) return nullptr;
  if (!caches_blocks || bytes > largest_cached_block) return fresh_block(bytes);
  const size_t size_class = class_at_most(bytes - 1) + 1;
  if (void* block = block_cache.take(size_class)) return block;
  void* block = fresh_block(bytes_in_class(size_class));
  // Huge pages must be requested now, before the block's pages are first touched.
  prefer_huge_pages(block, bytes_in_class(size_class));
  return block;
}

// The size comes from malloc and not from a header, since oneDNN frees through whichever allocator
// is installed, even a block that came from the previous allocator.
void release_block(void* block) {
  if (!caches_blocks) return std::free(block);
  const size_t size_class = class_at_most(allocated_size(block));
  if (size_class == 0 || size_class > class_at_most(largest_cached_block)) return std::free(block);
  block_cache.keep(block, size_class);
}

struct CachingAllocator final : c10::Allocator {
  c10::DataPtr allocate(size_t bytes) override {
    void* block = acquire_block(bytes);
    return {block, block, release_block, at::kCPU};
  }

  c10::DeleterFnPtr raw_deleter() const override { return release_block; }

  void copy_data(void* target, const void* source, size_t bytes) const override {
    default_copy_data(target, source, bytes);
  }
};

}  // namespace

void install_caching_allocator() {
  static auto* const allocator = new CachingAllocator;  // never destroyed: storages point to it
  c10::SetCPUAllocator(allocator);
}

}  // namespace kiln::tensor
