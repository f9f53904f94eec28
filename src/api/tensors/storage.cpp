// Changes which part of its storage a tensor views. A storage never shrinks, and grows before any
// tensor reaches into the new part, so that no tensor ever lies outside its storage.
#include <ATen/InferSize.h>

#include "api/tensors/catalog.h"
#include "api/tensors/members.h"
#include "tensor/linked.h"
#include "tensor/memory.h"

namespace kiln::api {
namespace {

void check_window_can_move(const Tensor& tensor) {
  if (tensor.is_sparse()) fail("this is not available for sparse tensors");
  if (tensor.requires_grad()) fail("a tensor that needs gradients must keep its shape");
}

int64_t storage_capacity(const Tensor& tensor) {
  return static_cast<int64_t>(tensor.storage().nbytes()) / tensor.element_size();
}

// New elements are zeros, so that nothing else in the process's memory shows through.
void grow_storage(const Tensor& tensor, int64_t elements) {
  const int64_t capacity = storage_capacity(tensor);
  if (elements <= capacity) return;
  tensor::check_not_linked(tensor);
  const Tensor whole = at::empty({0}, tensor.options()).set_(tensor.storage());
  whole.resize_({elements}).slice(0, capacity).zero_();
}

Value resize_in_place(Call& call, View x) {
  Reader arguments(x, call);
  const View input = arguments.next("x");
  const Tensor tensor = call.tensor(input, "x");
  Longs size = read_size(call, arguments);
  arguments.finish();
  check_window_can_move(tensor);
  if (std::ranges::count(size, -1) > 0) size = at::infer_size(size, tensor.numel());
  tensor::check_dense_fits(size, tensor.scalar_type());
  // A trial without data finds the sizes that libtorch refuses only after it has stored them.
  const int64_t elements = at::empty(size, tensor.options().device(at::kMeta)).numel();
  if (elements > 0 && tensor.sizes() != size)
    grow_storage(tensor, tensor.storage_offset() + elements);
  tensor.resize_(size).mutable_grad().reset();
  return call.object(input) ? k::null() : tensor::to_q(tensor);
}

void check_window(const Tensor& tensor, int64_t offset, const Longs& size, const Longs& stride) {
  if (stride.size() != size.size())
    fail("stride must have ", counted(std::ssize(size), "item"), ", as size has");
  if (offset < 0 || std::ranges::any_of(stride, [](int64_t step) { return step < 0; })) {
    fail("offset and stride must not be negative");
  }
  auto end = static_cast<double>(offset);
  if (std::ranges::count(size, 0) == 0) {
    end += 1;
    for (size_t i = 0; i < size.size(); ++i)
      end += static_cast<double>(size[i] - 1) * static_cast<double>(stride[i]);
  }
  if (end > static_cast<double>(storage_capacity(tensor))) {
    fail("the window needs ", end, " elements, but the storage has ", storage_capacity(tensor));
  }
}

Value reset_window(Call& call, View x) {
  Reader arguments(x, call);
  const Tensor& tensor = need_defined(call, arguments.next("t"), "t");
  check_window_can_move(tensor);
  const auto offset = arguments.need<int64_t>("offset");
  Longs size = tensor.sizes().vec();
  Longs stride = tensor.strides().vec();
  if (!arguments.done()) {
    size = arguments.need<Longs>("size");
    tensor::check_dense_fits(size, tensor.scalar_type());
    stride = at::empty(size, tensor.options().device(at::kMeta)).strides().vec();
  }
  if (!arguments.done()) stride = arguments.need<Longs>("stride");
  arguments.finish();
  check_window(tensor, offset, size, stride);
  tensor.set_(tensor.storage(), offset, size, stride).mutable_grad().reset();
  return k::null();
}

}  // namespace

void add_storage_functions(Functions& functions) {
  add(functions, {
                     {"reset", "(t;offset;size?;stride?)",
                      "Shows another part of the tensor's storage, in place.", reset_window},
                     {"resize", "(x;size) | (x;t)",
                      "Changes the shape in place, growing the storage with zeros if need be.",
                      resize_in_place},
                 });
}

}  // namespace kiln::api
