#include "ops/aten/refusals.h"

#include <algorithm>

#include "ops/name_patterns.h"

namespace kiln::ops::aten {
namespace {

constexpr Refusal refusal_rows[] = {
    {"_* linalg__*", "it is private to PyTorch, and trusts its caller"},
    {"*_backward* *_jvp", "it is a part of autograd, and trusts its caller; use backward"},
    {"cudnn_* miopen_* mkldnn_* fbgemm_* native_* slow_conv* thnn_* conv_depthwise3d "
     "convolution_overrideable batch_norm_* *_forward rrelu_with_noise*",
     "it is a low-level kernel that trusts its caller; use the general operator"},
    {"lstm gru rnn_relu rnn_tanh",
     "it trusts the sizes of its weights; use the module, or the operator's cell"},
    {"range", "it is deprecated, and can divide by zero; use arange"},
    {"from_file", "it maps a file into memory"},
    {"set set_data shallow_copy_data data resize resize_as as_strided_ lift lift_fresh "
     "record_stream",
     "it replaces, resizes or exposes a tensor's storage"},
    {"sparse_coo_tensor sparse_resize* resize_as_sparse copy_sparse_to_sparse indices",
     "it could leave a sparse tensor with unchecked indices; use sparse or indices_copy"},
    {"sparse_bs* sparse_cs* sparse_compressed_tensor sparse_sampled_addmm to_sparse_* "
     "ccol_indices* "
     "col_indices* crow_indices* row_indices*",
     "Kiln has no compressed sparse tensors"},
    {"quantize* dequantize empty_quantized int_repr q_* qscheme choose_qparams_optimized "
     "fused_moving_avg_obs_fake_quant",
     "it belongs to PyTorch's quantized tensors, which Kiln does not hold; see quantize"},
    {"to_mkldnn to_padded_tensor nested_to_padded_tensor", "Kiln has no oneDNN or nested tensors"},
    {"align_* refine_names rename",
     "it belongs to the named tensors that PyTorch had before 2.13; see named and align"},
    {"sym_* get_gradients", "it serves PyTorch's compiler or its remote calls"},
};

}  // namespace

std::span<const Refusal> refusals() { return refusal_rows; }

const Refusal* refusal_of(std::string_view name) {
  const auto* found = std::ranges::find_if(
      refusal_rows, [&](const Refusal& refusal) { return is_among(name, refusal.names); });
  return found == std::end(refusal_rows) ? nullptr : found;
}

}  // namespace kiln::ops::aten
