#include "tensor/quantized.h"

#include "base/error.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::tensor {
namespace {

Tensor scale_along(const Tensor& scale, const Tensor& values, std::optional<int64_t> dim) {
  if (!dim) return scale;
  std::vector<int64_t> shape(values.dim(), 1);
  shape[at::maybe_wrap_dim(*dim, values.dim())] = scale.numel();
  return scale.reshape(shape);
}

Tensor largest_magnitudes(const Tensor& numbers, std::optional<int64_t> dim) {
  if (numbers.numel() == 0) {
    const auto shape = dim ? std::vector{numbers.size(*dim)} : std::vector<int64_t>();
    check_dense_fits(shape, numbers.scalar_type());
    return numbers.new_zeros(shape);
  }
  if (!dim) return numbers.abs().max();
  return numbers.abs().movedim(*dim, 0).reshape({numbers.size(*dim), -1}).amax(1);
}

template <class Real>
Tensor scale_for(const Tensor& largest, double limit) {
  using Limits = std::numeric_limits<Real>;
  Tensor scale = (largest / limit).clamp_min(Limits::min());
  // If the scale rounded up, the very largest numbers would dequantise to infinities.
  scale = at::where((scale * limit).isinf(), scale * (1 - Limits::epsilon()), scale);
  return scale.masked_fill(largest == 0, 1);
}

}  // namespace

Quantized quantized(const Tensor& tensor, at::ScalarType type, std::optional<int64_t> dim) {
  if (type != at::kChar && type != at::kShort) fail("only int8 and int16 can be quantized to");
  if (tensor.layout() != at::kStrided) fail("expected a dense tensor, got a sparse one");
  if (!tensor.is_floating_point()) {
    fail("expected floating-point values, got `", dtype_of(tensor.scalar_type()).name);
  }
  if (dim && (*dim < -tensor.dim() || *dim >= tensor.dim())) {
    fail("dim is ", *dim, ", but the tensor has ", counted(tensor.dim(), "dimension"));
  }
  const bool doubles = tensor.scalar_type() == at::kDouble;
  const at::ScalarType real = doubles ? at::kDouble : at::kFloat;
  check_dense_fits(tensor.sizes(), real);
  const Tensor numbers = tensor.detach().to(real);
  const Tensor largest = largest_magnitudes(numbers, dim);
  if (!largest.isfinite().all().item<bool>()) {
    fail("expected finite values, got a null or an infinity");
  }
  const double limit = type == at::kChar ? 127 : 32766;
  Tensor scale = doubles ? scale_for<double>(largest, limit) : scale_for<float>(largest, limit);
  const Tensor steps = (numbers / scale_along(scale, numbers, dim)).round_().clamp_(-limit, limit);
  return {steps.to(type, false, false, at::MemoryFormat::Contiguous).contiguous(),
          std::move(scale)};
}

Tensor dequantized(const Quantized& source, std::optional<int64_t> dim) {
  const Tensor scale = source.scale.to(source.values.device());
  return source.values.to(scale.scalar_type()) * scale_along(scale, source.values, dim);
}

}  // namespace kiln::tensor
