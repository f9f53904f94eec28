#include "optim/saved_state.h"

#include "tensor/dtype.h"

namespace kiln::optim {
namespace {

void check_saved_shape(const Slot& slot, const Tensor& saved, at::IntArrayRef sizes) {
  // An empty q array does not tell its inner sizes.
  if (saved.sizes() == sizes || (saved.numel() == 0 && c10::multiply_integers(sizes) == 0)) return;
  fail(slot.name, " must be ", tensor::shape_text(sizes), ", got ",
       tensor::shape_text(saved.sizes()));
}

void check_saved_type(const Slot& slot, const Tensor& saved) {
  const bool is_whole = at::isIntegralType(saved.scalar_type(), /*includeBool=*/false);
  const bool fits = slot.holds == Slot::count
                        ? is_whole
                        : saved.is_floating_point() || (slot.holds == Slot::number && is_whole);
  if (fits || saved.numel() == 0) return;
  fail(slot.name, " must hold ", slot.holds == Slot::count ? "a long" : "reals or floats", ", got ",
       tensor::dtype_of(saved.scalar_type()).name, " values");
}

Tensor saved_count(const Slot& slot, const Tensor& saved) {
  const auto count = tensor::cast(saved, at::kLong).item<int64_t>();
  if (count < 0 || count > INT64_MAX / 2) fail(slot.name, " must be a count, got ", count);
  return at::scalar_tensor(count, at::kLong);
}

// The history's slots are all present or all absent, and so are the flat vectors and their numbers.
void check_complete(const Rule& rule, const NamedTensors& state, int64_t history) {
  const auto defined = [&](size_t i) { return state[i].defined(); };
  if (std::ranges::none_of(state.tensors(), &Tensor::defined)) return;
  bool has_flat = false;
  for (size_t i = 0; i < state.size(); ++i)
    has_flat |= rule.slots[i].holds == Slot::flat && defined(i);
  for (size_t i = 0; i < state.size(); ++i) {
    const Slot& slot = rule.slots[i];
    const bool is_history = slot.holds == Slot::flat_rows || slot.holds == Slot::row_values;
    const bool always = slot.holds == Slot::count || slot.holds == Slot::elements;
    const bool needed = always || (is_history ? history > 0 : has_flat);
    if (needed && !slot.is_optional && !defined(i)) fail(slot.name, " is missing");
  }
}

}  // namespace

NamedTensors restored_state(const Rule& rule, const Group& group, const Tensor& parameter,
                            NamedTensors saved) {
  const at::NoGradGuard no_grad;
  int64_t history = 0;
  for (size_t i = 0; i < saved.size(); ++i) {
    const Slot& slot = rule.slots[i];
    Tensor& value = saved[i];
    if (!value.defined() || slot.holds == Slot::scratch) continue;
    check_saved_type(slot, value);
    if (slot.holds == Slot::elements) {
      const Tensor like = as_reals(parameter.to_dense());
      check_saved_shape(slot, value, like.sizes());
      value = at::empty_like(like).copy_(value.reshape(like.sizes()));
    } else if (slot.holds == Slot::count || slot.holds == Slot::number) {
      check_saved_shape(slot, value, {});
      value = slot.holds == Slot::count ? saved_count(slot, value) : value.to(at::kDouble);
    } else if (value.numel() == 0) {
      value.reset();
    } else {
      std::vector<int64_t> sizes;
      if (slot.holds != Slot::flat) {
        if (history == 0) history = value.dim() > 0 ? value.size(0) : 1;
        sizes.push_back(history);
      }
      if (slot.holds != Slot::row_values) {
        int64_t& length = sizes.emplace_back();
        for (const Tensor& each : group.tensors())
          length += each.numel() * (each.is_complex() ? 2 : 1);
      }
      check_saved_shape(slot, value, sizes);
    }
  }
  check_complete(rule, saved, history);
  return saved;
}

}  // namespace kiln::optim
