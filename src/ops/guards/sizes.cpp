// Guards that estimate the size of a result, and refuse one that could not fit in memory.
#include "base/error.h"
#include "ops/guards/registry.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::ops {
namespace {

void guard_broadcast_size(const GuardedCall& call) { check_broadcast_fits(call.stack); }

// The two factors are at `First` and after it.
template <size_t First>
void guard_matrices(const GuardedCall& call) {
  check_product_fits(call.stack[First].toTensor(), call.stack[First + 1].toTensor());
}

template <size_t First>
void guard_outer(const GuardedCall& call) {
  const Tensor& x = call.stack[First].toTensor();
  check_result_fits(extent(x.sizes()) * extent(call.stack[First + 1].toTensor().sizes()), x);
}

void guard_square_size(const GuardedCall& call) {
  const Tensor& x = call.stack[0].toTensor();
  const double side =
      static_cast<double>(x.numel()) + std::abs(static_cast<double>(call.stack[1].toInt()));
  check_result_fits(side * side, x);
}

// The signal is padded to the lengths asked for. The arguments are x, the lengths and the
// dimensions.
void guard_fft_size(const GuardedCall& call) {
  if (call.stack[1].isNone()) return;
  const auto as_list = [](const c10::IValue& value) {
    return value.isInt() ? Longs{value.toInt()} : value.toIntVector();
  };
  const Tensor& x = call.stack[0].toTensor();
  const Longs lengths = as_list(call.stack[1]);
  double items = extent(x.sizes()) * extent(lengths);
  if (call.stack[2].isNone()) {
    items /= extent(x.sizes().slice(x.dim() - std::min<size_t>(x.dim(), lengths.size())));
  } else {
    for (const int64_t dim : as_list(call.stack[2])) items /= extent(x.size(dim));
  }
  // The padded signal and the result may both be complex, and integers become floats.
  const double widening = x.is_complex() || x.is_floating_point() ? 1 : sizeof(float);
  check_result_fits(4 * widening * items, x);
}

void guard_diagonal_size(const GuardedCall& call) {
  if (call.stack[0].toTensor().dim() == 1) guard_square_size(call);
}

void guard_linear_size(const GuardedCall& call) {
  const Tensor x = call.tensor("input"), weight = call.tensor("weight");
  if (x.dim() == 0 || weight.dim() != 2) return;
  check_result_fits(extent(x.sizes().slice(0, x.dim() - 1)) * extent(weight.size(0)), x);
}

void check_longs_fit(double count) { check_fits_in_memory(count * sizeof(int64_t), "the result"); }

void guard_bin_count(const GuardedCall& call) {
  check_longs_fit(static_cast<double>(call["minlength"].toInt()));
  const Tensor x = call.tensor("self");
  if (x.numel() == 0 || !at::isIntegralType(x.scalar_type(), false)) return;
  const Tensor largest = x.max();
  // To `.kiln.aten`, q's integer infinity is just a large number.
  if (call.route == from_kiln && std::isinf(tensor::cast(largest, at::kDouble).item<double>())) {
    fail(call.label("self"), " must be finite");
  }
  check_longs_fit(largest.item<double>());
}

void guard_repeat_counts(const GuardedCall& call) {
  const Tensor counts = call.tensor("repeats").to(at::kDouble);
  if (!all_true(counts >= 0)) fail("repeats must not hold negative numbers or nulls");
  check_longs_fit(counts.sum().item<double>());
}

// Each piece is a tensor of its own, even if it is empty.
void guard_pieces(const GuardedCall& call) {
  const Tensor x = call.tensor("self");
  const c10::IValue& size = call["split_size"];
  if (x.dim() == 0 || size.isList()) return;
  const int64_t each = size.isInt() ? std::max<int64_t>(size.toInt(), 1) : 1;
  if (x.size(call["dim"].toInt()) / each > most_steps) {
    fail("the result would have more than ", most_steps, " pieces");
  }
}

void guard_sections(const GuardedCall& call) {
  const char* name = "tensor_indices_or_sections";
  if (call[name].isTensor() && call.tensor(name).dim() == 0) {
    check_within(call, name, 1, most_steps);
  }
}

void guard_selected_size(const GuardedCall& call) {
  const Tensor x = call.tensor("self");
  const auto each = element_count(x.sizes()) / extent(x.size(call["dim"].toInt()));
  check_result_fits(each * static_cast<double>(call.tensor("index").numel()), x);
}

void guard_convolution_size(const GuardedCall& call) {
  const Tensor x = call.tensor("input"), weight = call.tensor("weight");
  const int64_t rank = weight.dim() - 2;
  if (rank < 1 || x.dim() <= rank || weight.numel() == 0) fail("the weight does not fit the input");
  const bool is_transposed =
      call["transposed"].isBool() ? call["transposed"].toBool() : !call["output_padding"].isNone();
  const Longs strides = call.integers("stride"), pads = call.integers("padding");
  const Longs dilations = call.integers("dilation");
  double items = element_count(x.sizes().slice(0, x.dim() - rank - 1)) *
                 (is_transposed ? element_count({weight.size(1), call["groups"].toInt()})
                                : element_count(weight.size(0)));
  for (int64_t i = 0; i < rank; ++i) {
    const auto length = static_cast<double>(x.size(i - rank));
    const double span = item_or(dilations, i, 1) * static_cast<double>(weight.size(i + 2) - 1);
    items *= is_transposed ? length * item_or(strides, i, 1) + span
                           : 1 + (length + 2 * item_or(pads, i, span / 2)) / item_or(strides, i, 1);
  }
  check_result_fits(items, x);
}

void guard_resampled_size(const GuardedCall& call) {
  const Tensor x = call.stack[0].toTensor();
  const Longs sizes = call.integers("output_size");
  if (x.numel() == 0 || std::ssize(sizes) >= x.dim())
    fail("the input is empty, or lacks dimensions");
  double items = element_count(x.sizes().slice(0, x.dim() - sizes.size())) * element_count(sizes);
  if (call["scale_factors"].isList()) {
    for (const double factor : call["scale_factors"].toDoubleVector()) {
      if (std::isnan(factor) || factor <= 0 || factor > largest_window)
        fail("a scale must be above 0 and at most ", largest_window);
      items *= factor;
    }
  }
  if (std::ranges::count(sizes, 0) > 0) fail("output_size must not hold a zero");
  check_result_fits(items, x);
}

void guard_new_tensor_size(const GuardedCall& call) {
  double items = extent(call.integers("size"));
  if (call["steps"].isInt()) items = static_cast<double>(call["steps"].toInt());
  if (call["n"].isInt()) {
    items = extent({call["n"].toInt(), call[call["m"].isInt() ? "m" : "n"].toInt()});
  }
  check_fits_in_memory(items * sizeof(double), "the result");
}

void guard_range_size(const GuardedCall& call) {
  const auto number = [&](const char* name, double usual) {
    return call[name].isNone() ? usual : call[name].toScalar().toDouble();
  };
  const double items = (number("end", 0) - number("start", 0)) / number("step", 1);
  if (!std::isfinite(items)) fail("the range has no end");
  check_fits_in_memory(items * sizeof(double), "the range");
}

void guard_repeated_size(const GuardedCall& call) {
  const Tensor x = call.tensor("self");
  const Longs repeats = call.integers(call["dims"].isNone() ? "repeats" : "dims");
  const double times = call["repeats"].isInt() ? extent(call["repeats"].toInt()) : extent(repeats);
  if (x.defined()) check_result_fits(extent(x.sizes()) * times, x);
}

void guard_joined_size(const GuardedCall& call) {
  double items = 0;
  for (const Tensor& part : call["tensors"].toTensorVector()) {
    check_result_fits(items += element_count(part.sizes()), part);
  }
}

void guard_padded_size(const GuardedCall& call) {
  const Tensor x = call.tensor("self");
  const Longs pads = call.integers("pad");
  Longs sizes = x.sizes().vec();
  for (size_t i = 0; i < pads.size() && i / 2 < sizes.size(); ++i) sizes.rbegin()[i / 2] += pads[i];
  check_result_fits(element_count(sizes), x);
}

}  // namespace

GuardRows size_guards() {
  return {
      {"bincount", guard_bin_count},
      {"repeat_interleave", guard_repeat_counts},
      {"unbind unbind_copy split split_copy unsafe_split", guard_pieces},
      {"tensor_split", guard_sections},
      // The rest can overestimate, so `.kiln.aten` leaves these results to the allocator.
      {"bmm matmul mm", guard_matrices<0>, from_kiln | from_export},
      {"addbmm addmm baddbmm", guard_matrices<1>, from_kiln | from_export},
      {"outer", guard_outer<0>, from_kiln},
      {"addr", guard_outer<1>, from_kiln},
      {"allclose dist isclose linalg_cross", guard_broadcast_size, from_kiln},
      {"diag", guard_diagonal_size, from_kiln},
      {"diagflat", guard_square_size, from_kiln},
      {"*fft *fft2 *fftn", guard_fft_size, from_kiln},
      {"linear", guard_linear_size, from_export},
      {"index_select", guard_selected_size, from_export},
      {"conv*", guard_convolution_size, from_export},
      {"adaptive_* upsample_*", guard_resampled_size, from_export},
      {"eye full linspace new_* ones zeros", guard_new_tensor_size, from_export},
      {"arange", guard_range_size, from_export},
      {"repeat repeat_interleave tile", guard_repeated_size, from_export},
      {"cat concat concatenate *stack", guard_joined_size, from_export},
      {"constant_pad_nd", guard_padded_size, from_export},
  };
}

}  // namespace kiln::ops
