#include "nn/layers/common.h"

#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::nn {

args::Field extent(args::Field field, int64_t least) {
  return std::move(field).at_least(static_cast<double>(least)).at_most(max_extent);
}

void check_result_fits(double elements, const Tensor& like) {
  check_fits_in_memory(elements * static_cast<double>(like.element_size()), "the result");
}

void add_checked_parameter(Module& module, std::string name, at::IntArrayRef sizes, bool present) {
  if (present) check_fits_in_memory(element_count(sizes) * sizeof(float), name);
  module.add_parameter(std::move(name), sizes, present);
}

void check_spatial(const Module& module, const Tensor& x, size_t spatial) {
  if (x.sizes().size() == spatial + 1 || x.sizes().size() == spatial + 2) return;
  fail(module.kind().name, " needs an optional batch, channels and ",
       counted(static_cast<int64_t>(spatial), "more dimension"), ", got ",
       tensor::shape_text(x.sizes()));
}

Tensor in_precision_of(const Tensor& model, const Tensor& values) {
  const bool castable = values.defined() && values.is_floating_point() && model.is_floating_point();
  return castable ? values.to(model.scalar_type()) : values;
}

Tensor as_indices(const Tensor& values, std::string_view name) {
  if (!at::isIntegralType(values.scalar_type(), /*includeBool=*/true)) {
    fail(name, " must be longs, got ", tensor::dtype_of(values.scalar_type()).name, " values");
  }
  return tensor::cast(values, at::kLong);
}

Tensor adaptive_average(const Tensor& x, at::IntArrayRef sizes) {
  if (sizes.size() == 1) return at::adaptive_avg_pool1d(x, sizes);
  return sizes.size() == 2 ? at::adaptive_avg_pool2d(x, sizes) : at::adaptive_avg_pool3d(x, sizes);
}

Tensor padded(const Tensor& x, at::IntArrayRef amounts, const std::string& mode, double value) {
  const int64_t pairs = std::ssize(amounts) / 2;
  if (pairs > x.dim()) {
    fail("pad is for ", counted(pairs, "dimension"), ", got ", tensor::shape_text(x.sizes()));
  }
  at::DimVector sizes(x.sizes());
  at::DimVector growth(amounts);
  for (int64_t i = 0; i < 2 * pairs; ++i) {
    growth[i] = std::max<int64_t>(amounts[i], 0);
    sizes[x.dim() - 1 - i / 2] += growth[i];
  }
  check_result_fits(element_count(sizes), x);
  if (mode == "constant") return at::pad(x, amounts, mode, value);
  if (mode == "circular") return at::pad(x, amounts, mode);

  // The reflecting and replicating kernels are given no negative amounts, which they do not check.
  Tensor result = at::pad(x, growth, mode);
  for (int64_t i = 0; i < 2 * pairs; ++i) {
    if (amounts[i] >= 0) continue;
    const int64_t dim = -1 - i / 2;
    result = result.narrow(dim, i % 2 == 0 ? -amounts[i] : 0, result.size(dim) + amounts[i]);
  }
  return result;
}

}  // namespace kiln::nn
