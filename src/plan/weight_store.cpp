#include "plan/weight_store.h"

#include "tensor/memory.h"

namespace kiln::plan {

Tensor WeightStore::keep(const Tensor& weights) {
  Tensor bytes = weights.view(-1).view(at::kByte);
  if (!uses_huge_pages_) return bytes;
  if (!free_.defined() || free_.numel() < bytes.numel()) {
    constexpr int64_t page = 2 << 20;
    const int64_t size = (bytes.numel() + page - 1) / page * page;
    const Tensor block = at::empty({size + page}, at::kByte);
    tensor::prefer_huge_pages(block.mutable_data_ptr(), block.nbytes());
    const auto skipped =
        static_cast<int64_t>(-reinterpret_cast<uintptr_t>(block.const_data_ptr()) % page);
    free_ = block.narrow(0, skipped, size);
  }
  Tensor kept = free_.narrow(0, 0, bytes.numel());
  kept.copy_(bytes);
  free_ = free_.slice(0, (bytes.numel() + 63) / 64 * 64);
  return kept;
}

}  // namespace kiln::plan
