#include "nn/losses/common.h"

#include "tensor/dtype.h"

namespace kiln::nn {

int64_t reduction(const std::string& reduce) {
  if (reduce == "none") return at::Reduction::None;
  return reduce == "sum" ? at::Reduction::Sum : at::Reduction::Mean;
}

Tensor reduced(const Tensor& losses, const std::string& reduce) {
  if (reduce == "none") return losses;
  return reduce == "sum" ? losses.sum() : losses.mean();
}

void check_floating_output(const Tensor& output) {
  if (!output.is_floating_point()) {
    fail("the output must be floating-point, got ", tensor::dtype_of(output.scalar_type()).name);
  }
}

Tensor conform_type(const Tensor& output, const Tensor& values, std::string_view name) {
  check_floating_output(output);
  if (!values.defined()) return values;
  if (values.is_complex()) fail(name, " must be real, got complex values");
  if (output.is_sparse() || values.is_sparse()) fail("the output and ", name, " must be dense");
  return tensor::cast(values, output.scalar_type()).to(output.device());
}

Tensor conform_target(const Tensor& output, const Tensor& target, std::string_view name) {
  Tensor result = conform_type(output, target, name);
  if (!result.defined() || result.sizes() == output.sizes()) return result;
  const auto adds_a_one = [](at::IntArrayRef longer, at::IntArrayRef shorter) {
    return !longer.empty() && longer.back() == 1 && longer.slice(0, longer.size() - 1) == shorter;
  };
  if (adds_a_one(output.sizes(), result.sizes()) || adds_a_one(result.sizes(), output.sizes())) {
    return result.reshape(output.sizes());
  }
  if (!at::is_expandable_to(result.sizes(), output.sizes())) {
    fail(name, " (", tensor::shape_text(result.sizes()), ") does not fit the output (",
         tensor::shape_text(output.sizes()), ")");
  }
  return result.expand(output.sizes());
}

}  // namespace kiln::nn
