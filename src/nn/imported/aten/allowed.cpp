#include "nn/imported/aten/allowed.h"

#include "ops/name_patterns.h"

namespace kiln::nn::imported {
namespace {

using ops::is_among;

constexpr std::string_view allowed_operators =
    // Elementwise
    "abs acos acosh add addcdiv addcmul asin asinh atan atan2 atanh ceil clamp clamp_max "
    "clamp_min clip cos cosh div divide erf erfc erfinv exp exp2 expm1 floor floor_divide fmax "
    "fmin fmod frac hypot lerp lgamma log log10 log1p log2 logaddexp logit maximum minimum mul "
    "multiply nan_to_num neg pow reciprocal remainder round rsqrt rsub sgn sign sin sinh sqrt "
    "square sub subtract tan true_divide trunc xlogy "
    // Comparisons and logic
    "bitwise_and bitwise_not bitwise_or bitwise_xor eq ge gt isfinite isinf isnan isneginf "
    "isposinf le logical_and logical_not logical_or logical_xor lt masked_fill ne where "
    // Activations
    "celu elu gelu glu hardshrink hardsigmoid hardswish hardtanh leaky_relu log_sigmoid "
    "log_softmax mish prelu relu relu6 rrelu selu sigmoid silu softmax softplus softshrink tanh "
    "threshold "
    // Reductions, scans and orders
    "all amax amin aminmax any argmax argmin argsort bucketize cdist cosine_similarity "
    "count_nonzero cummax cummin cumprod cumsum diff linalg_vector_norm logcumsumexp logsumexp "
    "max mean median min nanmean nansum norm pairwise_distance prod quantile searchsorted sort "
    "std std_mean sum topk var var_mean "
    // Products and layers
    "adaptive_avg_pool1d adaptive_avg_pool2d adaptive_max_pool1d adaptive_max_pool2d addmm "
    "alpha_dropout avg_pool1d avg_pool2d avg_pool3d baddbmm batch_norm bilinear bmm conv1d conv2d "
    "conv3d conv_transpose1d conv_transpose2d convolution dot dropout einsum embedding "
    "embedding_bag feature_alpha_dropout feature_dropout group_norm gru_cell instance_norm "
    "layer_norm linear lstm_cell matmul max_pool1d max_pool2d max_pool2d_with_indices max_pool3d "
    "mm mv outer rms_norm rnn_relu_cell rnn_tanh_cell scaled_dot_product_attention tensordot "
    "upsample_bilinear2d upsample_linear1d upsample_nearest1d upsample_nearest2d vdot "
    // Shapes
    "alias broadcast_tensors broadcast_to cat chunk clone concat concatenate constant_pad_nd "
    "contiguous detach diag_embed diagonal expand expand_as flatten flip hstack im2col mT "
    "meshgrid movedim narrow numpy_T permute pixel_shuffle pixel_unshuffle repeat "
    "repeat_interleave reshape reshape_as roll select slice split split_with_sizes squeeze stack "
    "swapaxes t tensor_split tile to transpose tril triu type_as unbind unflatten unfold "
    "unsafe_chunk unsqueeze vstack "
    // Indices
    "copy_ fill gather index index_add index_copy index_put index_select one_hot scatter "
    "scatter_add select_scatter slice_scatter take_along_dim zero_ "
    // New tensors
    "arange eye full full_like linspace new_full new_ones new_zeros ones ones_like scalar_tensor "
    "zeros zeros_like "
    // Spectra
    "complex fft_fft fft_ifft fft_irfft fft_rfft imag real view_as_complex view_as_real";

// Each takes the same arguments as the public operator beside it.
constexpr std::pair<std::string_view, std::string_view> synonyms[] = {
    {"__and__", "bitwise_and"},
    {"__iand__", "bitwise_and_"},
    {"__or__", "bitwise_or"},
    {"__ior__", "bitwise_or_"},
    {"__xor__", "bitwise_xor"},
    {"__ixor__", "bitwise_xor_"},
    {"_adaptive_avg_pool2d", "adaptive_avg_pool2d"},
    {"_unsafe_index", "index"}};

}  // namespace

const c10::IValue& AtenCall::operator[](std::string_view name) const {
  static const c10::IValue none;
  const auto slot = schema.argumentIndexWithName(name);
  return slot ? stack[*slot] : none;
}

void AtenCall::set(std::string_view name, c10::IValue value) const {
  if (const auto slot = schema.argumentIndexWithName(name)) stack[*slot] = std::move(value);
}

Tensor AtenCall::tensor(std::string_view name) const {
  return (*this)[name].toOptional<Tensor>().value_or(Tensor());
}

Longs AtenCall::integers(std::string_view name) const {
  return (*this)[name].isIntList() ? (*this)[name].toIntVector() : Longs();
}

std::optional<std::string_view> allowed_name(std::string_view name) {
  for (const auto& [synonym, usual] : synonyms) {
    if (name == synonym) return usual;
  }
  return is_among(name, allowed_operators) || stand_in_for(name) ? std::optional(name)
                                                                 : std::nullopt;
}

}  // namespace kiln::nn::imported
