// Sorting, counting and sampling.
#include <ATen/Parallel.h>

#include "base/error.h"
#include "ops/guards.h"
#include "ops/op.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::ops {
namespace {

// Some operators sort with a plain <, which a NaN defeats: equal items then go uncounted.
void check_comparable(const Tensor& x) {
  if (x.is_floating_point() && x.isnan().any().item<bool>()) fail("x must not hold nulls");
}

void check_longs_fit(double count) { check_fits_in_memory(count * sizeof(int64_t), "the result"); }

// ATen would cut an atom down to the width of the other argument.
void widen_integers(Stack& stack) {
  const auto type =
      at::promote_types(stack[0].toTensor().scalar_type(), stack[1].toTensor().scalar_type());
  if (!at::isIntegralType(type, false)) return;
  for (const size_t i : {0, 1}) stack[i] = tensor::cast(stack[i].toTensor(), type);
}

Tensors requested(const std::tuple<Tensor, Tensor, Tensor>& all, bool inverse, bool counts) {
  Tensors results{std::get<0>(all)};
  if (inverse) results.push_back(std::get<1>(all));
  if (counts) results.push_back(std::get<2>(all));
  return results;
}

Tensors distinct(const Tensor& x, std::optional<int64_t> dim, bool sorted, bool inverse,
                 bool counts) {
  if (!dim) return requested(at::_unique2(x, sorted, inverse, counts), inverse, counts);
  check_comparable(x);
  return requested(
      at::unique_dim(x, at::maybe_wrap_dim(*dim, x.dim(), false), sorted, inverse, counts), inverse,
      counts);
}

Tensors distinct_runs(const Tensor& x, std::optional<int64_t> dim, bool inverse, bool counts) {
  if (dim) dim = at::maybe_wrap_dim(*dim, x.dim(), false);
  return requested(at::unique_consecutive(x, inverse, counts, dim), inverse, counts);
}

Tensor bin_counts(const Tensor& x, const std::optional<Tensor>& weights, int64_t least_length) {
  check_longs_fit(static_cast<double>(least_length));
  if (x.numel() > 0 && at::isIntegralType(x.scalar_type(), false)) {
    const auto largest = tensor::cast(x.max(), at::kDouble).item<double>();
    if (std::isinf(largest)) fail("x must be finite");
    if (largest > 0) check_longs_fit(largest);
  }
  return at::bincount(x, weights, least_length);
}

Tensor histogram_of(const Tensor& x, int64_t bins, const at::Scalar& low, const at::Scalar& high) {
  // The counts, the edges, and each thread's own counts.
  check_result_fits(static_cast<double>(bins) * (2 + at::get_num_threads()), x);
  return at::histc(x, bins, low, high);
}

Tensor draws(const Tensor& x, std::optional<int64_t> count, bool replace) {
  if (!count) return at::multinomial(x, 1, replace).squeeze();
  check_longs_fit(static_cast<double>(*count) * (x.dim() == 2 ? extent(x.size(0)) : 1));
  return at::multinomial(x, *count, replace);
}

}  // namespace

Ops ordering_ops() {
  return {
      simple("sort", "sort.stable", "x dim descending stable=false"),
      simple("argsort", "argsort", "x dim descending", Output::no),
      simple("msort", "msort", "x"),
      simple("topk", "topk", "x k dim largest sorted"),
      simple("kthvalue", "kthvalue", "x k dim keepdim"),
      simple("mode", "mode", "x dim keepdim").guarded([](Stack& stack) {
        check_comparable(stack[0].toTensor());
      }),
      simple("In", "isin.Tensor_Tensor", "x y unique invert").guarded(widen_integers),
      {"unique",
       "torch.unique",
       {{Kernel(distinct), "x dim=none sorted=true inverse=false counts=false"}},
       Output::no},
      {"uniquec",
       "torch.unique_consecutive",
       {{Kernel(distinct_runs), "x dim=none inverse=false counts=false"}},
       Output::no},
      {.name = "bincount",
       .pytorch = "torch.bincount",
       .forms = {{Kernel(bin_counts), "x weights=none minlength=0"}},
       .output = Output::no,
       .takes_flat_input = true},
      {"histc", "torch.histc", {{Kernel(histogram_of), "x bins=100 min=0 max=0"}}},
      simple("bernoulli", "bernoulli", "x", Output::any_type),
      {"multinomial",
       "torch.multinomial; without n, one draw, squeezed",
       {{Kernel(draws), "x n=none replace=false"}}},
  };
}

}  // namespace kiln::ops
