// Rows of the op table for products of vectors and matrices.
#include <numeric>

#include "base/error.h"
#include "ops/limits.h"
#include "ops/op.h"

namespace kiln::ops {
namespace {

Tensor matrix_product(const Tensor& x, const Tensor& y) {
  check_product_fits(x, y);
  return at::mm(x, y);
}

Tensor by_transpose(const Tensor& x, const Tensor& y) { return matrix_product(x, y.t()); }
Tensor transpose_by(const Tensor& x, const Tensor& y) { return matrix_product(x.t(), y); }

Tensor contract_dims(const Tensor& x, const Tensor& y, const Longs& x_dims, const Longs& y_dims) {
  double items = extent(x.sizes()) * extent(y.sizes());
  for (const int64_t dim : x_dims) items /= extent(x.size(dim));
  for (const int64_t dim : y_dims) items /= extent(y.size(dim));
  check_result_fits(items, x);
  return at::tensordot(x, y, x_dims, y_dims);
}

Tensor contract_ends(const Tensor& x, const Tensor& y, int64_t count) {
  const int64_t most = std::min(x.dim(), y.dim());
  if (count < 0 || count > most) fail("n must be from 0 to ", most, ", got ", count);
  Longs x_dims(count), y_dims(count);
  std::iota(x_dims.begin(), x_dims.end(), x.dim() - count);
  std::iota(y_dims.begin(), y_dims.end(), 0);
  return contract_dims(x, y, x_dims, y_dims);
}

}  // namespace

Ops product_ops() {
  constexpr const char* scaled = "x y z beta alpha";
  return {
      simple("dot", "dot", "x y"),
      simple("mv", "mv", "x y"),
      simple("mm", "mm", "x y"),
      simple("bmm", "bmm", "x y"),
      simple("matmul", "matmul", "x y"),
      simple("outer", "outer", "x y"),
      {"mmt", "torch.mm, with y transposed", {{Kernel(by_transpose), "x y"}}},
      {"mtm", "torch.mm, with x transposed", {{Kernel(transpose_by), "x y"}}},
      simple("addmv", "addmv", scaled),
      simple("addmm", "addmm", scaled),
      simple("addbmm", "addbmm", scaled),
      simple("baddbmm", "baddbmm", scaled),
      simple("addr", "addr", scaled),
      simple("Cross", "linalg_cross", "x y dim"),
      simple("power", "linalg_matrix_power", "x n"),
      simple("householder", "linalg_householder_product", "x tau"),
      {"tensordot",
       "torch.tensordot",
       {{Kernel(contract_ends), "x y n=2"}, {Kernel(contract_dims), "x y dimsx dimsy"}},
       Output::no},
  };
}

}  // namespace kiln::ops
