// Rows of the op table for reductions: sums, minima and maxima, means, variances and norms.
#include "ops/guards.h"
#include "ops/op.h"
#include "tensor/dtype.h"

namespace kiln::ops {
namespace {

using MaybeDtype = std::optional<at::ScalarType>;

// Of everything when given x alone; else (values;indices) along one dimension.
Op extreme(const char* name, const std::string& aten) {
  return {name,
          "torch." + aten,
          {{.target = aten, .arguments = "x", .bare = true}, {aten + ".dim", "x dim=-1 keepdim"}}};
}

Op logical(const char* name, const std::string& aten) {
  return {name, "torch." + aten, {{aten, "x"}, {aten + ".dim", "x dim=-1 keepdim"}}};
}

void make_floating(Stack& stack) {
  const Tensor& x = stack[0].toTensor();
  if (at::isIntegralType(x.scalar_type(), true)) stack[0] = tensor::cast(x, at::kFloat);
}

Tensor least_and_greatest(const Tensor& x) { return at::stack(tuple_to_tensors(at::aminmax(x))); }

Tensor product_of(const Tensor& x, std::optional<int64_t> dim, bool keepdim, MaybeDtype dtype) {
  static const Guards guards("prod");
  const Tensor factors = dtype ? guards.check(x, *dtype)[0].toTensor() : x;
  return dim ? at::prod(factors, *dim, keepdim, dtype) : at::prod(factors, dtype);
}

Tensor mean_and_deviation(const Tensor& x, const std::optional<Longs>& dims, bool unbiased,
                          bool keepdim) {
  const auto [deviation, mean] =
      at::std_mean(x, std::optional<at::IntArrayRef>(dims), unbiased, keepdim);
  return at::stack({mean, deviation});
}

Tensor mean_and_variance(const Tensor& x, const std::optional<Longs>& dims, bool unbiased,
                         bool keepdim) {
  const auto [variance, mean] =
      at::var_mean(x, std::optional<at::IntArrayRef>(dims), unbiased, keepdim);
  return at::stack({mean, variance});
}

Tensor norm_of_order(const Tensor& x, std::optional<double> order, const Longs& dims, bool keepdim,
                     MaybeDtype dtype) {
  if (!order) return at::linalg_matrix_norm(x, "fro", dims, keepdim, dtype);
  static const Guards guards("linalg_matrix_norm", {"x"});
  guards.check(x, *order, dims);
  return at::linalg_matrix_norm(x, *order, dims, keepdim, dtype);
}

Tensor nuclear_norm_of(const Tensor& x, const Longs& dims, bool keepdim, MaybeDtype dtype) {
  static const Guards guards("linalg_matrix_norm.str_ord", {"x"});
  guards.check(x, "nuc", dims);
  return at::linalg_matrix_norm(x, "nuc", dims, keepdim, dtype);
}

}  // namespace

Ops reduction_ops() {
  constexpr const char* total = "x dims=none keepdim dtype";
  constexpr const char* moment = "x dims=none unbiased=true keepdim=false";
  const std::string matrices = " dims:dim=-2,-1 keepdim=false dtype=none";
  return {
      simple("Sum", "sum.dim_IntList", total),
      simple("nansum", "nansum", total),
      simple("mean", "mean.dim", total),
      simple("nanmean", "nanmean", total),
      {"prod", "torch.prod", {{Kernel(product_of), "x dim=none keepdim=false dtype=none"}}},
      simple("logsumexp", "logsumexp", "x dims keepdim"),
      simple("cumsum", "cumsum", "x dim=-1 dtype"),
      simple("cumprod", "cumprod", "x dim=-1 dtype"),
      logical("All", "all"),
      logical("Any", "any"),

      extreme("Max", "max"),
      extreme("Min", "min"),
      extreme("median", "median"),
      extreme("nanmedian", "nanmedian"),
      simple("amax", "amax", "x dims keepdim"),
      simple("amin", "amin", "x dims keepdim"),
      simple("argmax", "argmax", "x dim keepdim"),
      simple("argmin", "argmin", "x dim keepdim"),
      {"aminmax",
       "torch.aminmax; x alone gives one result of two items",
       {{.target = Kernel(least_and_greatest), .arguments = "x", .bare = true},
        {"aminmax", "x dim=-1 keepdim"}}},

      simple("std", "std.dim", moment).prepared_by(make_floating),
      simple("variance", "var.dim", moment).prepared_by(make_floating),
      {"meanstd",
       "torch.std_mean, stacked with the mean first",
       {{Kernel(mean_and_deviation), moment}},
       Output::no,
       make_floating},
      {"meanvar",
       "torch.var_mean, stacked with the mean first",
       {{Kernel(mean_and_variance), moment}},
       Output::no,
       make_floating},

      simple("dist", "dist", "x y p", Output::no),
      simple("vnorm", "linalg_vector_norm", "x ord! dims keepdim dtype"),
      simple("fnorm", "linalg_matrix_norm.str_ord", "x" + matrices),
      {"mnorm", "torch.linalg.matrix_norm", {{Kernel(norm_of_order), "x ord!=none" + matrices}}},
      {"nnorm",
       "torch.linalg.matrix_norm with ord='nuc'",
       {{Kernel(nuclear_norm_of), "x" + matrices}}},
  };
}

}  // namespace kiln::ops
