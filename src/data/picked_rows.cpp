#include "data/picked_rows.h"

#include "encoding/cells.h"
#include "tensor/memory.h"

namespace kiln::data {

const Column& PickedRows::column(const std::string& name) const {
  if (const auto found = copies_.find(name); found != copies_.end()) return found->second.column;
  const Column& whole = whole_.column(name);
  const size_t item = with_items(whole, [](const auto* items) { return sizeof *items; });
  const size_t cell = item * (whole.type == Type::guid ? 2 : std::max<int64_t>(whole.width, 1));
  check_fits_in_memory(static_cast<double>(cell) * static_cast<double>(rows()), "a column");
  Copy copy{whole, tensor::large_vector<int64_t>(cell * rows_.size() / sizeof(int64_t) + 1)};
  copy.column.items = copy.storage.data();
  auto* target = reinterpret_cast<char*>(copy.storage.data());
  for (const int32_t row : rows_) {
    target = std::copy_n(static_cast<const char*>(whole.items) + row * cell, cell, target);
  }
  return copies_.emplace(name, std::move(copy)).first->second.column;
}

}  // namespace kiln::data
