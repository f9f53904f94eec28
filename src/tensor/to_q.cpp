#include <cstring>

#include "k/build.h"
#include "k/workspace.h"
#include "tensor/convert.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"
#include "tensor/tracing.h"

namespace kiln::tensor {
namespace {

void check_fits_in_q(at::IntArrayRef sizes, size_t item_size) {
  if (sizes.size() > max_dimensions) {
    fail("the tensor has ", sizes.size(), " dimensions; the limit is ", max_dimensions);
  }
  if (sizes.size() < 2 && (sizes.empty() || sizes[0] < 1024)) return;
  double bytes = 0;
  double largest_block = 0;
  double lists = 1;
  for (size_t dim = 0; dim < sizes.size(); ++dim) {
    const auto length = static_cast<double>(sizes[dim]);
    const size_t width = dim + 1 == sizes.size() ? item_size : sizeof(kdb::K);
    const double block = k::block_bytes(length * static_cast<double>(width));
    bytes += lists * block;
    if (lists > 0) largest_block = std::max(largest_block, block);
    lists *= length;
  }
  check_fits_in_memory(bytes, "the q array");
  k::check_workspace_has_room(bytes, largest_block);
}

k::Value nested_lists(at::IntArrayRef sizes, int q_type, const char*& items) {
  if (sizes.empty()) return k::atom(q_type, items);
  if (sizes.size() == 1) {
    k::Value list = k::simple_list(q_type, sizes[0]);
    const size_t bytes = sizes[0] * k::item_size(q_type);
    char* start = kdb::items<char>(list.view().raw());
    prefer_huge_pages(start, bytes);
    std::copy_n(std::exchange(items, items + bytes), bytes, start);
    return list;
  }
  k::List rows;
  for (int64_t i = 0; i < sizes[0]; ++i) rows.add(nested_lists(sizes.slice(1), q_type, items));
  return std::move(rows).general();
}

}  // namespace

std::atomic<bool>& complex_first() {
  static std::atomic<bool> setting = true;
  return setting;
}

k::Value to_q(const Tensor& tensor, bool parts_first) {
  if (!tensor.defined()) return k::null();
  if (TraceListener* listener = TraceListener::current()) listener->note_read_back(tensor);
  const int q_type = dtype_of(tensor.scalar_type()).q_type;
  check_fits_in_q(tensor.sizes(), k::item_size(q_type) * (tensor.is_complex() ? 2 : 1));

  const at::NoGradGuard no_grad;
  Tensor plain = (tensor.is_sparse() ? tensor.to_dense() : tensor).resolve_conj().resolve_neg();
  if (plain.is_complex()) {
    plain = at::view_as_real(plain);
    if (parts_first) plain = plain.movedim(-1, 0);
  }
  if (at::isReducedFloatingType(plain.scalar_type())) plain = plain.to(at::kFloat);
  if (plain._is_zerotensor()) plain = plain.clone();  // the gradient of sgn has no memory
  plain = plain.cpu().contiguous();
  const auto* items = static_cast<const char*>(plain.const_data_ptr());
  return nested_lists(plain.sizes(), q_type, items);
}

k::Value to_q(const Tensors& tensors) {
  k::List list;
  for (const Tensor& tensor : tensors) list.add(to_q(tensor));
  return std::move(list).collapsed();
}

k::Value to_q(const NamedTensors& tensors) {
  return k::dictionary(k::symbols(tensors.names()), to_q(tensors.tensors()));
}

}  // namespace kiln::tensor
