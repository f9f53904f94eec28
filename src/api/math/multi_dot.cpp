// The product of any number of matrices.
#include "api/math/catalog.h"
#include "ops/limits.h"

namespace kiln::api {
namespace {

Value multi_dot(Call& call, View x) {
  const Tensors* vector = call.find<Tensors>(x);
  if (!vector && (!x.is_general_list() || x.count() < 2)) {
    call.mismatch("the argument", "a vector or a list of two or more matrices", x);
  }
  Tensors factors;
  if (vector) {
    factors = *vector;
  } else {
    for (const View item : k::Items(x)) factors.push_back(call.tensor(item, "each matrix"));
  }
  if (factors.size() < 2) fail("expected two or more matrices, got ", factors.size());
  at::Device device = at::kCPU;
  for (const Tensor& factor : factors) {
    if (!factor.defined()) fail("the vector holds an undefined tensor");
    ops::check_operand_fits(factor, "a matrix");
    if (device.is_cpu()) device = factor.device();
  }
  for (Tensor& factor : factors) factor = factor.to(device);
  // Choosing the order of the products takes time that is cubic in their number.
  constexpr size_t most_factors = 1000;
  if (factors.size() > most_factors)
    fail("the limit is ", most_factors, " matrices, got ", factors.size());
  ops::check_product_fits(factors.front(), factors.back());
  Tensor product = at::linalg_multi_dot(factors);
  return vector ? call.handle(std::move(product)) : call.answer(std::move(product));
}

}  // namespace

void add_multi_dot_function(Functions& functions) {
  add(functions,
      {{"multidot", "(x1;x2;..) | v", "As torch.linalg.multi_dot.", multi_dot, Access::reads}});
}

}  // namespace kiln::api
