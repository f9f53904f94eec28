#include "data/window.h"

namespace kiln::data {
namespace {

// Kept on the window's TensorImpl, so that the two live and die together.
struct WindowNote final : c10::BackendMeta {
  Tensor whole;
  Tensor part;  // the window's view when it was made
  int64_t dimension = 0;
  int64_t end = 0;

  // A tensor detached from a window is not itself a window.
  c10::intrusive_ptr<c10::BackendMeta> clone(
      const c10::intrusive_ptr<c10::BackendMeta>&) const override {
    return nullptr;
  }
};

// Null unless the tensor is a window that nothing has since reshaped or given other data.
const WindowNote* note_on(const Tensor& tensor) {
  if (!tensor.defined() || tensor.is_sparse()) return nullptr;
  const auto* note = dynamic_cast<WindowNote*>(tensor.unsafeGetTensorImpl()->get_backend_meta());
  const bool holds = note && tensor.is_alias_of(note->part) &&
                     tensor.storage_offset() == note->part.storage_offset() &&
                     tensor.sizes() == note->part.sizes() &&
                     tensor.strides() == note->part.strides();
  return holds ? note : nullptr;
}

void take_geometry(const Tensor& tensor, const Tensor& from) {
  const at::NoGradGuard no_grad;
  tensor.as_strided_(from.sizes(), from.strides(), from.storage_offset());
}

}  // namespace

Tensor whole_of(const Tensor& tensor) {
  const WindowNote* note = note_on(tensor);
  return note ? note->whole : tensor;
}

int64_t window_end(const Tensor& tensor, int64_t dimension) {
  const WindowNote* note = note_on(tensor);
  return note && note->dimension == at::maybe_wrap_dim(dimension, tensor.dim()) ? note->end : 0;
}

void show_window(Tensor& tensor, int64_t dimension, int64_t first, int64_t count, bool in_place) {
  in_place = in_place && !tensor.requires_grad();
  auto note = c10::make_intrusive<WindowNote>();
  note->whole = whole_of(tensor);
  // Avoids a reference cycle: the note must not hold its own tensor, even as the base of a view.
  if (in_place) note->whole = note->whole.variable_data();
  const Tensor part = note->whole.narrow(dimension, first, count);
  note->part = part.variable_data();
  note->dimension = at::maybe_wrap_dim(dimension, tensor.dim());
  note->end = first + count;
  if (in_place) {
    take_geometry(tensor, part);
  } else {
    tensor = part;
  }
  tensor.unsafeGetTensorImpl()->set_backend_meta(std::move(note));
}

void show_whole(Tensor& tensor, bool in_place) {
  if (!note_on(tensor)) return;
  const Tensor whole = whole_of(tensor);
  if (in_place && !tensor.requires_grad()) {
    take_geometry(tensor, whole);
    tensor.unsafeGetTensorImpl()->set_backend_meta(nullptr);
  } else {
    tensor = whole;
  }
}

}  // namespace kiln::data
