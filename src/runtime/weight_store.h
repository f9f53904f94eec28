// An arena for a plan's packed weights. Ordinary pages map unevenly onto the cache's sets, so
// weights that would fit in the cache suffer conflict misses. A huge page is physically contiguous.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

namespace kiln::runtime {

class WeightStore {
 public:
  // `bytes` is roughly what will be kept. A small plan is not worth a huge page.
  explicit WeightStore(int64_t bytes) : uses_huge_pages_(bytes >= (128 << 10)) {}

  // The items are aligned to a cache line, and last as long as the store.
  template <class Item>
  std::span<Item> zeros(size_t count) {
    return {static_cast<Item*>(allocate(count * sizeof(Item))), count};
  }

 private:
  struct Free {
    void operator()(std::byte* block) const { std::free(block); }
  };

  void* allocate(size_t bytes);

  bool uses_huge_pages_;
  std::vector<std::unique_ptr<std::byte, Free>> blocks_;
  std::span<std::byte> unused_;  // of the last block
};

}  // namespace kiln::runtime
