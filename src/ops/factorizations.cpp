// Factorizations, determinants, inverses and solvers.
#include <strings.h>

#include "base/error.h"
#include "ops/guards.h"
#include "ops/op.h"
#include "tensor/dtype.h"

namespace kiln::ops {
namespace {

void guard_finite(Stack& stack) { check_finite(stack[0].toTensor(), "x"); }

void guard_least_squares(Stack& stack) {
  check_finite(stack[0].toTensor(), "a");
  const Tensor& b = stack[1].toTensor();
  check_finite(b, "b");
  // With nothing to solve for, this driver crashes in libtorch 2.11.
  const bool is_gelss =
      stack[3].isString() && strcasecmp(stack[3].toStringRef().c_str(), "gelss") == 0;
  if (is_gelss && b.dim() > 1 && b.size(-1) == 0) fail("b must have columns for the driver gelss");
  if (stack[0].toTensor().dim() > 1) check_product_fits(stack[0].toTensor().mT(), b);
}

// Each matrix gives a square factor whose side is this long.
void check_factor_fits(const Tensor& x, int64_t side) {
  check_result_fits(extent(x.sizes().slice(0, x.dim() - 2)) * extent({side, side}), x);
}

void guard_svd(Stack& stack) {
  guard_finite(stack);
  const Tensor& x = stack[0].toTensor();
  if (x.dim() > 1 && stack[1].toBool()) check_factor_fits(x, std::max(x.size(-2), x.size(-1)));
}

void guard_qr(Stack& stack) {
  const Tensor& x = stack[0].toTensor();
  if (x.dim() > 1 && stack[1].toStringRef() == "complete") check_factor_fits(x, x.size(-2));
}

// Only one triangle is read, so the other may hold anything.
const char* checked_triangle(const Tensor& x, bool upper) {
  if (x.dim() > 1) check_finite(upper ? x.triu() : x.tril(), "x");
  return upper ? "U" : "L";
}

Tensors hermitian_eigen(const Tensor& x, bool upper) {
  return listed(at::linalg_eigh(x, checked_triangle(x, upper)));
}

Tensor hermitian_eigenvalues(const Tensor& x, bool upper) {
  return at::linalg_eigvalsh(x, checked_triangle(x, upper));
}

// Pivots are used as indices, and not every device or release checks them.
Tensor checked_pivots(const Tensor& factors, const Tensor& pivots) {
  if (factors.dim() < 2)
    fail("LU must be a matrix or a batch of matrices, got ", tensor::shape_text(factors.sizes()));
  const int64_t rows = factors.size(-2);
  Longs sizes(factors.sizes().begin(), factors.sizes().end() - 1);
  sizes.back() = std::min(rows, factors.size(-1));
  if (pivots.sizes() != at::IntArrayRef(sizes)) {
    fail("pivots must have the size ", tensor::shape_text(sizes), ", got ",
         tensor::shape_text(pivots.sizes()));
  }
  if (!at::isIntegralType(pivots.scalar_type(), false) ||
      (pivots.lt(1) | pivots.to(at::kLong).gt(rows)).any().item<bool>()) {
    fail("pivots must be integers from 1 to ", rows);
  }
  return pivots.to(at::kInt).contiguous();
}

Tensors unpacked_lu(const Tensor& factors, const Tensor& pivots, bool data, bool permutation) {
  const Tensor checked = checked_pivots(factors, pivots);
  if (permutation) check_factor_fits(factors, factors.size(-2));
  return listed(at::lu_unpack(factors, checked, data, permutation));
}

Tensor solved_by_lu(const Tensor& b, const Tensor& factors, const Tensor& pivots) {
  return at::linalg_lu_solve(factors, checked_pivots(factors, pivots), b);
}

}  // namespace

Ops factorization_ops() {
  constexpr const char* tolerances = "x atol rtol hermitian";
  return {
      simple("det", "linalg_det", "x", Output::no),
      simple("logdet", "logdet", "x", Output::no),
      simple("slogdet", "linalg_slogdet", "x", Output::no),
      simple("inverse", "linalg_inv", "x"),
      simple("pinverse", "linalg_pinv.atol_rtol_float", tolerances).guarded(guard_finite),
      simple("mrank", "linalg_matrix_rank.atol_rtol_float", tolerances).guarded(guard_finite),

      simple("chol", "linalg_cholesky", "x upper"),
      simple("cholx", "linalg_cholesky_ex", "x upper check"),
      simple("cholinverse", "cholesky_inverse", "x upper"),
      simple("eig", "linalg_eig", "x").guarded(guard_finite),
      simple("eigvals", "linalg_eigvals", "x").guarded(guard_finite),
      {"eigh", "torch.linalg.eigh", {{Kernel(hermitian_eigen), "x upper=false"}}},
      {"eigvalsh", "torch.linalg.eigvalsh", {{Kernel(hermitian_eigenvalues), "x upper=false"}}},
      simple("qr", "linalg_qr", "x mode").guarded(guard_qr),
      simple("svd", "linalg_svd", "x full driver").guarded(guard_svd),
      simple("svdvals", "linalg_svdvals", "x driver").guarded(guard_finite),
      simple("lu", "linalg_lu_factor", "x pivot"),
      simple("lux", "linalg_lu_factor_ex", "x pivot check"),
      {.name = "lun",
       .pytorch = "torch.lu_unpack; the result of lu may stand for LU and pivots",
       .forms = {{Kernel(unpacked_lu), "LU pivots unpackdata=true unpackpivots=true"}},
       .pair_position = 0},

      simple("solve", "linalg_solve", "a b left"),
      simple("trisolve", "linalg_solve_triangular", "a b upper left unitriangular"),
      simple("cholsolve", "cholesky_solve", "b factor upper"),
      simple("lstsq", "linalg_lstsq", "a b rcond driver").guarded(guard_least_squares),
      {.name = "lusolve",
       .pytorch = "torch.lu_solve; the result of lu may stand for LU and pivots",
       .forms = {{Kernel(solved_by_lu), "b LU pivots"}},
       .pair_position = 1},
  };
}

}  // namespace kiln::ops
