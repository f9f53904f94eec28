// The rules of broadcasting, for sizes and for tensors. ATen does the arithmetic; the checks here
// give errors that name the dimension.
#include <ATen/ExpandUtils.h>
#include <c10/util/strides.h>

#include "api/function.h"
#include "api/tensors/members.h"
#include "ops/limits.h"
#include "ops/naming.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::api {
namespace {

Longs next_valid_size(Call& call, Reader& arguments) {
  Longs size = read_size(call, arguments);
  tensor::check_sizes(size);
  return size;
}

// Dimensions are matched from the last, and numbered as in the result.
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

// The members of a vector, or the items of a list.
Tensors tensors_to_broadcast(Call& call, View x) {
  Tensors tensors;
  if (call.find<Tensors>(x)) {
    tensors = call.inputs(Views(&x, 1), "the argument");
  } else {
    for (const View item : k::Items(x)) tensors.push_back(call.tensor(item, "each item"));
  }
  if (!std::ranges::all_of(tensors, &Tensor::defined)) fail("the vector holds an undefined tensor");
  return tensors;
}

std::vector<Longs> sizes_of_each(const Tensors& tensors) {
  std::vector<Longs> sizes;
  sizes.reserve(tensors.size());
  for (const Tensor& tensor : tensors) sizes.push_back(tensor.sizes().vec());
  return sizes;
}

Value broadcast_size(Call& call, View x) {
  if (call.find<Tensors>(x)) {
    return k::integers(common_size(sizes_of_each(tensors_to_broadcast(call, x))));
  }
  std::vector<Longs> sizes;
  for (Reader arguments(x, call); !arguments.done();) {
    sizes.push_back(next_valid_size(call, arguments));
  }
  return k::integers(common_size(sizes));
}

Value broadcast_views(Call& call, View x) {
  Tensors tensors = tensors_to_broadcast(call, x);
  const Longs size = common_size(sizes_of_each(tensors));
  // A view takes no memory, but whatever reads it visits every element.
  double bytes = 0;
  for (const Tensor& tensor : tensors) {
    bytes += ops::extent(size) * static_cast<double>(tensor.element_size());
  }
  check_fits_in_memory(bytes, "the result");
  const tensor::Names names = ops::result_names({"broadcast_tensors"}, tensors);
  for (Tensor& view : tensors) view = tensor::with_names(view.expand(size), names);
  return call.answer(std::move(tensors));
}

template <bool (*test)(at::IntArrayRef, at::IntArrayRef)>
Value test_two_sizes(Call& call, View x) {
  Reader arguments(x, call);
  const Longs first = next_valid_size(call, arguments);
  const Longs second = next_valid_size(call, arguments);
  arguments.finish();
  return k::boolean(test(first, second));
}

// ATen multiplies sizes and strides without looking for overflow.
void check_span_fits_a_long(at::IntArrayRef size, int64_t stride = 1) {
  if (ops::extent(size) * static_cast<double>(stride) < 0x1p62) return;
  fail("a tensor of ", tensor::shape_text(size), " would span more elements than a long can count");
}

struct SizeAndStrides {
  Longs size, strides;
};

// If no strides are given, a tensor uses its own, and a size is taken to be contiguous.
SizeAndStrides next_geometry(Call& call, Reader& arguments, bool has_strides) {
  const Tensor* tensor = call.find<Tensor>(arguments.peek("size"));
  Longs size = next_valid_size(call, arguments);
  check_span_fits_a_long(size);
  if (!has_strides) {
    if (tensor && tensor->is_sparse()) fail("a sparse tensor has no strides");
    const at::DimVector contiguous = c10::contiguous_strides(size);
    return {std::move(size), (tensor ? tensor->strides() : at::IntArrayRef(contiguous)).vec()};
  }
  auto strides = arguments.need<Longs>("strides");
  if (strides.size() != size.size()) {
    fail("strides must have ", counted(std::ssize(size), "item"), ", got ", strides.size());
  }
  for (size_t i = 0; i < size.size(); ++i) {
    if (strides[i] < 0) fail("strides must be at least 0, got ", strides[i]);
    check_span_fits_a_long(size[i], strides[i]);
  }
  return {std::move(size), std::move(strides)};
}

Value expanded_geometry(Call& call, View x) {
  Reader arguments(x, call);
  const auto [size, strides] = next_geometry(call, arguments, arguments.remaining() > 2);
  Longs target = read_size(call, arguments);
  arguments.finish();
  // As in `expand`, -1 keeps a size.
  for (size_t back = 1; back <= std::min(size.size(), target.size()); ++back) {
    int64_t& wanted = target[target.size() - back];
    if (wanted == -1) wanted = size[size.size() - back];
  }
  tensor::check_sizes(target);
  check_span_fits_a_long(target);
  check_expands_to(size, target);
  const auto expanded = at::inferExpandGeometry_dimvector(size, strides, target);
  k::Dictionary result;
  result.add("size", k::integers(expanded.sizes)).add("stride", k::integers(expanded.strides));
  return std::move(result).finish();
}

Value dense_strides(Call& call, View x) {
  Reader arguments(x, call);
  const auto [size, strides] = next_geometry(call, arguments, !call.object(x));
  arguments.finish();
  return k::integers(at::infer_dense_strides(size, strides));
}

Value sum_to_size(Call& call, View x) {
  Reader arguments(x, call);
  const Tensor input = call.tensor(arguments.next("x"), "x");
  const Longs size = next_valid_size(call, arguments);
  arguments.finish();
  if (input.is_sparse()) fail("x must be dense, got a sparse tensor");
  ops::check_operand_fits(input, "x");
  check_expands_to(size, input.sizes());
  const Tensor sum = at::sum_to(input, at::IntArrayRef(size));
  const tensor::Names& names = tensor::names_of(input);
  const auto left = std::min(names.size(), size.size());
  return call.answer(tensor::with_names(sum.is_same(input) ? sum.clone() : sum,
                                        {names.end() - static_cast<int64_t>(left), names.end()}));
}

}  // namespace

void add_broadcasting_functions(Functions& functions) {
  add(functions,
      {
          {"broadcast", "(x1;x2;..) | v", "Views of tensors, all expanded to their common size.",
           broadcast_views, Access::reads},
          {"broadcastsize", "(size1;size2;..) | v", "The size that sizes or tensors broadcast to.",
           broadcast_size, Access::reads},
          {"densestrides", "t | (size;strides)",
           "Strides without gaps or overlaps that keep the order of the dimensions in memory.",
           dense_strides, Access::reads},
          {"expandable", "(size1;size2)", "Whether two sizes or tensors broadcast together.",
           test_two_sizes<at::are_expandable>, Access::reads},
          {"expandableto", "(size;target)", "Whether one size or tensor expands to another.",
           test_two_sizes<at::is_expandable_to>, Access::reads},
          {"expandgeometry", "(t;target) | (size;strides?;target)",
           "The size and strides that expand would give.", expanded_geometry, Access::reads},
          {"sumto", "(x;size) | (x;t)", "Sums down to a size that expands to x's own.", sum_to_size,
           Access::reads},
      });
}

}  // namespace kiln::api
