#include "ops/broadcasting.h"

#include <ATen/ExpandUtils.h>

#include "base/error.h"
#include "ops/limits.h"
#include "ops/naming.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::ops {

Longs common_size(const std::vector<Longs>& sizes) {
  size_t rank = 0;
  for (const Longs& size : sizes) rank = std::max(rank, size.size());
  Longs common(rank, 1);
  for (size_t item = 0; item < sizes.size(); ++item) {
    const Longs& size = sizes[item];
    for (size_t i = 0, dim = rank - size.size(); dim < rank; ++i, ++dim) {
      if (at::are_expandable(common[dim], size[i])) continue;
      fail("dimension ", dim, " is ", size[i], " in item ", item, " (", tensor::shape_text(size),
           ") and ", common[dim], " before it; they must be equal, or one must be 1");
    }
    common = at::infer_size(common, size);
  }
  return common;
}

Longs common_size(const Tensors& tensors) {
  std::vector<Longs> sizes;
  sizes.reserve(tensors.size());
  for (const Tensor& tensor : tensors) sizes.push_back(tensor.sizes().vec());
  return common_size(sizes);
}

void check_expands_to(at::IntArrayRef size, at::IntArrayRef target) {
  if (at::is_expandable_to(size, target)) return;
  const std::string problem =
      text(tensor::shape_text(size), " does not expand to ", tensor::shape_text(target));
  if (size.size() > target.size()) fail(problem, ", which has fewer dimensions");
  for (size_t i = 0, dim = target.size() - size.size(); i < size.size(); ++i, ++dim) {
    if (at::is_expandable_to(size.slice(i, 1), target.slice(dim, 1))) continue;
    fail(problem, ": dimension ", dim, " would go from ", size[i], " to ", target[dim]);
  }
}

Tensors broadcast(Tensors tensors) {
  const Longs size = common_size(tensors);
  // A view takes no memory, but whatever reads it visits every element.
  double bytes = 0;
  for (const Tensor& tensor : tensors) {
    bytes += extent(size) * static_cast<double>(tensor.element_size());
  }
  check_fits_in_memory(bytes, "the result");
  const tensor::Names names = result_names({"broadcast_tensors"}, tensors);
  for (Tensor& view : tensors) view = tensor::with_names(view.expand(size), names);
  return tensors;
}

Tensor sum_to(const Tensor& input, at::IntArrayRef size) {
  if (input.is_sparse()) fail("x must be dense, got a sparse tensor");
  check_operand_fits(input, "x");
  check_expands_to(size, input.sizes());
  const Tensor sum = at::sum_to(input, size);
  const tensor::Names& names = tensor::names_of(input);
  const auto left = std::min(names.size(), size.size());
  return tensor::with_names(sum.is_same(input) ? sum.clone() : sum,
                            {names.end() - static_cast<int64_t>(left), names.end()});
}

}  // namespace kiln::ops
