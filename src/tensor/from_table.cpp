#include "tensor/from_table.h"

#include <bit>
#include <cstring>

#include "k/items.h"
#include "tensor/convert.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::tensor {
namespace {

// PyTorch would promote int64 with float32 to float32, which loses integers above 16,777,216.
at::ScalarType holding_both(at::ScalarType a, at::ScalarType b) {
  const auto is_wide_integer = [](at::ScalarType t) { return t == at::kInt || t == at::kLong; };
  const at::ScalarType promoted = at::promoteTypes(a, b);
  return promoted == at::kFloat && (is_wide_integer(a) || is_wide_integer(b)) ? at::kDouble
                                                                              : promoted;
}

// Works through a few rows at a time, so that the part being written stays in the cache.
template <size_t item_size>
void interleave(const std::vector<const char*>& columns, size_t rows, char* target) {
  constexpr size_t block_rows = 128;
  const size_t row_size = columns.size() * item_size;
  for (size_t first = 0; first < rows; first += block_rows) {
    const size_t end = std::min(rows, first + block_rows);
    for (size_t column = 0; column < columns.size(); ++column) {
      const char* source = columns[column];
      char* cells = target + column * item_size;
      for (size_t row = first; row < end; ++row) {
        std::memcpy(cells + row * row_size, source + row * item_size, item_size);
      }
    }
  }
}

}  // namespace

Tensor from_table(k::View table, std::optional<at::ScalarType> type) {
  const int64_t column_count = k::columns_of(table).count();
  const k::Entries columns(k::View(table.raw()->k));
  std::optional<at::ScalarType> common;
  int64_t rows = 0;
  for (const auto& [name, column] : columns) {
    const auto own = dtype_for(column.type());
    if (!own) fail("column `", name, " must be numeric, got ", k::describe(column));
    common = holding_both(common.value_or(*own), *own);
    rows = column.count();
  }

  Tensor result = at::empty({rows, column_count}, at::TensorOptions().dtype(type ? type : common));
  Tensors converted;
  std::vector<const char*> sources;
  for (const auto& [name, column] : columns) {
    const void* items = column.data();
    if (dtype_for(column.type()) != result.scalar_type()) {
      items = converted.emplace_back(from_q(column, name, result.scalar_type())).const_data_ptr();
    }
    sources.push_back(static_cast<const char*>(items));
  }
  prefer_huge_pages(result.mutable_data_ptr(), result.nbytes());
  constexpr std::array by_size{interleave<1>, interleave<2>, interleave<4>, interleave<8>,
                               interleave<16>};
  by_size.at(std::countr_zero(result.itemsize()))(sources, rows,
                                                  static_cast<char*>(result.mutable_data_ptr()));
  return result;
}

}  // namespace kiln::tensor
