// Broadcasting, for sizes and for tensors.
#include <ATen/ExpandUtils.h>
#include <c10/util/strides.h>

#include "api/function.h"
#include "api/tensors/members.h"
#include "ops/broadcasting.h"
#include "ops/limits.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::api {
namespace {

Longs next_valid_size(Call& call, Reader& arguments) {
  Longs size = read_size(call, arguments);
  tensor::check_sizes(size);
  return size;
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

Value broadcast_size(Call& call, View x) {
  if (call.find<Tensors>(x)) {
    return k::integers(ops::common_size(tensors_to_broadcast(call, x)));
  }
  std::vector<Longs> sizes;
  for (Reader arguments(x, call); !arguments.done();) {
    sizes.push_back(next_valid_size(call, arguments));
  }
  return k::integers(ops::common_size(sizes));
}

Value broadcast_views(Call& call, View x) {
  return call.answer(ops::broadcast(tensors_to_broadcast(call, x)));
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
  ops::check_expands_to(size, target);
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
  return call.answer(ops::sum_to(input, size));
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
