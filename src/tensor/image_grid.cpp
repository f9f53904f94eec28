#include "tensor/image_grid.h"

#include "base/error.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::tensor {
namespace {

int64_t grid_extent(int64_t cells, int64_t size, int64_t pad) {
  const auto padding = static_cast<double>(pad);
  check_fits_in_memory(static_cast<double>(cells) * (static_cast<double>(size) + padding) + padding,
                       "the grid");
  return cells * (size + pad) + pad;
}

}  // namespace

Tensor image_grid(Tensor images, GridShape shape, int64_t pad, const at::Scalar& value) {
  if (images.dim() < 3 || images.dim() > 4 || images.numel() == 0 || images.is_sparse()) {
    fail("x must be dense images, n x height x width or n x channels x height x width, got ",
         shape_text(images.sizes()));
  }
  if (images.dim() == 3) images = images.unsqueeze(1);
  if (images.size(1) == 1) images = images.expand({-1, 3, -1, -1});

  const int64_t count = images.size(0), height = images.size(2), width = images.size(3);
  const auto lines_of = [&](int64_t cells) { return (count - 1) / cells + 1; };
  const int64_t columns =
      shape.columns.value_or(shape.rows ? lines_of(*shape.rows) : std::min<int64_t>(count, 8));
  const int64_t rows = shape.rows.value_or(lines_of(columns));
  const std::array size{images.size(1), grid_extent(rows, height, pad),
                        grid_extent(columns, width, pad)};
  check_dense_fits(size, images.scalar_type());
  Tensor grid = images.new_full(size, value);
  for (int64_t i = 0; i < std::min(count, rows * columns); ++i) {
    const Tensor row = grid.narrow(1, i / columns * (height + pad) + pad, height);
    row.narrow(2, i % columns * (width + pad) + pad, width).copy_(images[i]);
  }
  return grid;
}

}  // namespace kiln::tensor
