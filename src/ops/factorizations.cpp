// Rows of the op table for linear algebra: factorizations, determinants, inverses and solvers.
#include "base/error.h"
#include "ops/guards.h"
#include "ops/op.h"

namespace kiln::ops {
namespace {

Tensors hermitian_eigen(const Tensor& x, bool upper) {
  static const Guards guards("linalg_eigh", {"x"});
  guards.check(x, upper ? "U" : "L");
  return tuple_to_tensors(at::linalg_eigh(x, upper ? "U" : "L"));
}

Tensor hermitian_eigenvalues(const Tensor& x, bool upper) {
  static const Guards guards("linalg_eigvalsh", {"x"});
  guards.check(x, upper ? "U" : "L");
  return at::linalg_eigvalsh(x, upper ? "U" : "L");
}

// ATen takes only ints, where q has longs.
Tensor as_int_pivots(const Tensor& factors, const Tensor& pivots) {
  if (!at::isIntegralType(pivots.scalar_type(), false))
    fail("pivots must be integers from 1 to ", factors.size(-2));
  return pivots.to(at::kInt).contiguous();
}

Tensors unpacked_lu(const Tensor& factors, const Tensor& pivots, bool data, bool permutation) {
  static const Guards guards("lu_unpack", {"LU", "pivots"});
  guards.check(factors, pivots, data, permutation);
  return tuple_to_tensors(
      at::lu_unpack(factors, as_int_pivots(factors, pivots), data, permutation));
}

Tensor solved_by_lu(const Tensor& b, const Tensor& factors, const Tensor& pivots) {
  static const Guards guards("linalg_lu_solve");
  guards.check(factors, pivots, b);
  return at::linalg_lu_solve(factors, as_int_pivots(factors, pivots), b);
}

}  // namespace

Ops factorization_ops() {
  constexpr const char* tolerances = "x atol rtol hermitian";
  return {
      simple("det", "linalg_det", "x", Output::no),
      simple("logdet", "logdet", "x", Output::no),
      simple("slogdet", "linalg_slogdet", "x", Output::no),
      simple("inverse", "linalg_inv", "x"),
      simple("pinverse", "linalg_pinv.atol_rtol_float", tolerances),
      simple("mrank", "linalg_matrix_rank.atol_rtol_float", tolerances),

      simple("chol", "linalg_cholesky", "x upper"),
      simple("cholx", "linalg_cholesky_ex", "x upper check"),
      simple("cholinverse", "cholesky_inverse", "x upper"),
      simple("eig", "linalg_eig", "x"),
      simple("eigvals", "linalg_eigvals", "x"),
      {"eigh", "torch.linalg.eigh", {{Kernel(hermitian_eigen), "x upper=false"}}},
      {"eigvalsh", "torch.linalg.eigvalsh", {{Kernel(hermitian_eigenvalues), "x upper=false"}}},
      simple("qr", "linalg_qr", "x mode"),
      simple("svd", "linalg_svd", "x full driver"),
      simple("svdvals", "linalg_svdvals", "x driver"),
      simple("lu", "linalg_lu_factor", "x pivot"),
      simple("lux", "linalg_lu_factor_ex", "x pivot check"),
      {.name = "lun",
       .pytorch = "torch.lu_unpack; the result of lu may stand for LU and pivots",
       .forms = {{Kernel(unpacked_lu), "LU pivots unpackdata=true unpackpivots=true"}},
       .pair_position = 0},

      simple("solve", "linalg_solve", "a b left"),
      simple("trisolve", "linalg_solve_triangular", "a b upper left unitriangular"),
      simple("cholsolve", "cholesky_solve", "b factor upper"),
      simple("lstsq", "linalg_lstsq", "a b rcond driver"),
      {.name = "lusolve",
       .pytorch = "torch.lu_solve; the result of lu may stand for LU and pivots",
       .forms = {{Kernel(solved_by_lu), "b LU pivots"}},
       .pair_position = 1},
  };
}

}  // namespace kiln::ops
