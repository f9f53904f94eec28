// Rows of the op table for sorting, unique values, histograms and random sampling.
#include <ATen/Parallel.h>

#include "ops/guards.h"
#include "ops/op.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::ops {
namespace {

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

Tensors unique_values(const Tensor& x, std::optional<int64_t> dim, bool sorted, bool inverse,
                      bool counts) {
  if (!dim) return requested(at::_unique2(x, sorted, inverse, counts), inverse, counts);
  static const Guards guards("unique_dim", {"x"});
  guards.check(x, *dim);
  return requested(
      at::unique_dim(x, at::maybe_wrap_dim(*dim, x.dim(), false), sorted, inverse, counts), inverse,
      counts);
}

Tensors unique_consecutive_values(const Tensor& x, std::optional<int64_t> dim, bool inverse,
                                  bool counts) {
  if (dim) dim = at::maybe_wrap_dim(*dim, x.dim(), false);
  return requested(at::unique_consecutive(x, inverse, counts, dim), inverse, counts);
}

Tensor histogram_of(const Tensor& x, int64_t bins, const at::Scalar& low, const at::Scalar& high) {
  // The counts, the edges, and each thread's own counts.
  check_result_fits(static_cast<double>(bins) * (2 + at::get_num_threads()), x);
  return at::histc(x, bins, low, high);
}

Tensor multinomial_samples(const Tensor& x, std::optional<int64_t> count, bool replace) {
  if (!count) return at::multinomial(x, 1, replace).squeeze();
  const double rows = x.dim() == 2 ? extent(x.size(0)) : 1;
  check_fits_in_memory(static_cast<double>(*count) * rows * sizeof(int64_t), "the result");
  return at::multinomial(x, *count, replace);
}

}  // namespace

Ops sorting_ops() {
  return {
      simple("sort", "sort.stable", "x dim descending stable=false"),
      simple("argsort", "argsort", "x dim descending", Output::no),
      simple("msort", "msort", "x"),
      simple("topk", "topk", "x k dim largest sorted"),
      simple("kthvalue", "kthvalue", "x k dim keepdim"),
      simple("mode", "mode", "x dim keepdim"),
      simple("In", "isin.Tensor_Tensor", "x y unique invert").prepared_by(widen_integers),
      {"unique",
       "torch.unique",
       {{Kernel(unique_values), "x dim=none sorted=true inverse=false counts=false"}},
       Output::no},
      {"uniquec",
       "torch.unique_consecutive",
       {{Kernel(unique_consecutive_values), "x dim=none inverse=false counts=false"}},
       Output::no},
      {.name = "bincount",
       .pytorch = "torch.bincount",
       .forms = {{"bincount", "x weights minlength"}},
       .output = Output::no,
       .takes_flat_input = true},
      {"histc", "torch.histc", {{Kernel(histogram_of), "x bins=100 min=0 max=0"}}},
      simple("bernoulli", "bernoulli", "x", Output::any_type),
      {"multinomial",
       "torch.multinomial; without n, one draw, squeezed",
       {{Kernel(multinomial_samples), "x n=none replace=false"}}},
  };
}

}  // namespace kiln::ops
