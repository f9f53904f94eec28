// Guards of the factorizations and solvers that libtorch hands to LAPACK.
#include <strings.h>

#include "base/error.h"
#include "ops/guards/registry.h"
#include "ops/name_patterns.h"
#include "tensor/convert.h"
#include "tensor/dtype.h"

namespace kiln::ops {
namespace {

// LAPACK's iterations may not end, or may leave their arrays, on a NaN or an infinity.
void check_finite(const Tensor& tensor, std::string_view name) {
  if (!all_true(at::isfinite(tensor))) fail(name, " must not hold nulls or infinities");
}

void guard_lapack(const GuardedCall& call) {
  for (const Argument& argument : call.schema.arguments) {
    const c10::IValue& value = call[argument.name];
    if (value.isTensor()) check_finite(value.toTensor(), call.label(argument.name));
  }
}

// Only one triangle is read, so the other may hold anything.
void guard_hermitian(const GuardedCall& call) {
  const Tensor x = call.stack[0].toTensor();
  const bool upper = is_among(call["UPLO"].toStringRef(), "U u");
  if (x.dim() > 1) check_finite(upper ? x.triu() : x.tril(), call.label("self"));
}

// These orders take singular values, of a matrix.
void guard_matrix_norm(const GuardedCall& call) {
  const c10::IValue& order = call["ord"];
  const c10::IValue& dims = call["dim"];
  if (order.isNone()) return;
  const bool is_singular =
      order.isString() ? order.toStringRef() == "nuc" : std::abs(order.toScalar().toDouble()) == 2;
  const auto rank = dims.isNone() ? call.tensor("self").dim() : std::ssize(dims.toListRef());
  if (is_singular && rank == 2) guard_lapack(call);
}

void guard_least_squares(const GuardedCall& call) {
  const Tensor a = call.tensor("self"), b = call.tensor("b");
  // With nothing to solve for, this driver crashes in libtorch 2.11.
  const bool is_gelss =
      call["driver"].isString() && strcasecmp(call["driver"].toStringRef().c_str(), "gelss") == 0;
  if (is_gelss && b.dim() > 1 && b.size(-1) == 0) fail("b must have columns for the driver gelss");
  if (a.dim() > 1) check_product_fits(a.mT(), b);
}

// Pivots are used as indices, and not every device or release checks them.
void guard_pivots(const GuardedCall& call) {
  const bool is_legacy = call["LU_data"].isTensor();
  const Tensor factors = call.tensor(is_legacy ? "LU_data" : "LU");
  const char* name = is_legacy ? "LU_pivots" : "pivots";
  const Tensor pivots = call.tensor(name);
  if (factors.dim() < 2)
    fail("LU must be a matrix or a batch of matrices, got ", tensor::shape_text(factors.sizes()));
  const int64_t rows = factors.size(-2);
  Longs sizes(factors.sizes().begin(), factors.sizes().end() - 1);
  sizes.back() = std::min(rows, factors.size(-1));
  if (pivots.sizes() != at::IntArrayRef(sizes)) {
    fail(call.label(name), " must have the size ", tensor::shape_text(sizes), ", got ",
         tensor::shape_text(pivots.sizes()));
  }
  const Tensor wide = pivots.detach().to(at::kDouble);
  if (!all_true((wide >= 1) & (wide <= rows)))
    fail(call.label(name), " must be integers from 1 to ", rows);
}

// A negative pivot stands for a block of two rows, and so comes twice.
void guard_block_pivots(const GuardedCall& call) {
  const Tensor pivots = call.tensor("pivots");
  if (pivots.dim() == 0) return;
  const auto rows = static_cast<double>(pivots.size(-1));
  check_within(call, "pivots", -rows, rows);
  const Tensor is_open = (pivots < 0).cumsum(-1) % 2 == 1;
  if (!all_true(pivots != 0) || !all_true(~(is_open & (pivots > 0))) ||
      !all_true((pivots < 0).sum(-1) % 2 == 0)) {
    fail("pivots must be those that linalg_ldl_factor gives");
  }
}

// Each matrix gives a square factor whose side is this long.
void check_factor_fits(const Tensor& x, int64_t side) {
  check_result_fits(extent(x.sizes().slice(0, x.dim() - 2)) * extent({side, side}), x);
}

void guard_svd_size(const GuardedCall& call) {
  const Tensor& x = call.stack[0].toTensor();
  if (x.dim() > 1 && call.stack[1].toBool()) check_factor_fits(x, std::max(x.size(-2), x.size(-1)));
}

void guard_qr_size(const GuardedCall& call) {
  const Tensor& x = call.stack[0].toTensor();
  if (x.dim() > 1 && call.stack[1].toStringRef() == "complete") check_factor_fits(x, x.size(-2));
}

void guard_permutation_size(const GuardedCall& call) {
  const Tensor factors = call.tensor("LU_data");
  if (call["unpack_pivots"].toBool()) check_factor_fits(factors, factors.size(-2));
}

}  // namespace

GuardRows linear_algebra_guards() {
  return {
      {"svd pinverse nuclear_norm linalg_svd linalg_svdvals linalg_eig linalg_eigvals linalg_lstsq "
       "linalg_pinv linalg_matrix_rank linalg_cond linalg_polar linalg_matrix_sqrth",
       guard_lapack},
      {"linalg_eigh linalg_eigvalsh", guard_hermitian},
      {"linalg_norm linalg_matrix_norm", guard_matrix_norm},
      {"lu_solve lu_unpack linalg_lu_solve", guard_pivots},
      {"linalg_ldl_solve", guard_block_pivots},
      {"linalg_lstsq", guard_least_squares},
      {"linalg_svd", guard_svd_size, from_kiln},
      {"linalg_qr", guard_qr_size, from_kiln},
      {"lu_unpack", guard_permutation_size, from_kiln},
  };
}

}  // namespace kiln::ops
