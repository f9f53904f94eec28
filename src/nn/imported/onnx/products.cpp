// ONNX's matrix products, attention and Fourier transform.
#include "nn/imported/onnx/operators.h"
#include "nn/layers/common.h"
#include "ops/limits.h"

namespace kiln::nn::imported {
namespace {

Tensor matrix_product(const Frame& in) {
  ops::check_product_fits(in[0], in[1]);
  return at::matmul(in[0], in[1]);
}

Kernel gemm(OnnxNode& node) {
  const double alpha = node.number("alpha", 1), beta = node.number("beta", 1);
  const bool transposes_x = node.flag("transA"), transposes_weight = node.flag("transB");
  return [=](const Frame& in) {
    if (in[1].dim() != 2) fail("the second input must be a matrix");
    const Tensor x = transposes_x && in[0].dim() > 1 ? in[0].transpose(-1, -2) : in[0];
    const Tensor weight = transposes_weight ? in[1] : in[1].t();
    const Tensor bias = beta == 0 ? Tensor() : in.optional(2);
    ops::check_product_fits(x, transposes_weight ? in[1].t() : in[1]);
    if (alpha == 1 && beta == 1 && bias.defined() &&
        bias.sizes() == at::IntArrayRef{weight.size(0)}) {
      return at::linear(x, weight, bias);
    }
    Tensor y = at::linear(x, weight);
    if (alpha != 1) y = y * alpha;
    if (bias.defined()) y = y + (beta == 1 ? bias : bias * beta).expand_as(y);
    return as_type(y, x.is_floating_point() ? y.scalar_type() : x.scalar_type());
  };
}

Kernel einsum(OnnxNode& node) {
  return [equation = node.word("equation")](const Frame& in) {
    const Tensor result = at::einsum(equation, in.tensors());
    return result.is_floating_point() ? result : as_type(result, in[0].scalar_type());
  };
}

// batch x length x (heads * width) becomes batch x heads x length x width.
Tensor with_heads(const Tensor& x, int64_t heads) {
  if (x.dim() == 4) return x;
  if (x.dim() != 3 || heads < 1) fail("inputs must have 4 dimensions, or 3 and a number of heads");
  return x.unflatten(2, {heads, -1}).transpose(1, 2);
}

Tensor repeated_heads(const Tensor& x, int64_t heads) {
  if (x.size(1) == heads) return x;
  if (x.size(1) == 0 || heads % x.size(1) != 0)
    fail("the heads of keys must divide those of queries");
  return x.unsqueeze(2).expand({-1, -1, heads / x.size(1), -1, -1}).flatten(1, 2);
}

Tensor attention_mask(Tensor mask, const Tensor& query, int64_t keys, bool is_causal, bool pads) {
  const bool is_flags = mask.scalar_type() == at::kBool;
  const at::Scalar hidden = is_flags ? at::Scalar(false) : at::Scalar(-HUGE_VAL);
  if (!is_flags) mask = as_type(mask, query.scalar_type());
  if (pads && mask.size(-1) < keys)
    mask = at::constant_pad_nd(mask, {0, keys - mask.size(-1)}, hidden);
  if (!is_causal) return mask.dim() < 2 ? mask.reshape({1, -1}) : mask;
  const Tensor earlier = at::ones({query.size(2), keys}, mask.options().dtype(at::kBool)).tril();
  return at::where(earlier, mask, hidden);
}

// The KV cache, which serves text generation, is not supported.
Kernel attention(OnnxNode& node) {
  node.ignore("qk_matmul_output_mode");
  node.ignore("softmax_precision");
  node.only("left_window_size", -1);
  node.only("right_window_size", -1);
  if (node.number("softcap", 0) != 0) fail("with softcap");
  const int64_t query_heads = node.integer("q_num_heads", 0),
                key_heads = node.integer("kv_num_heads", 0);
  const bool is_causal = node.flag("is_causal"), pads_mask = node.opset() >= 24;
  return [=, scale = node.number("scale")](const Frame& in) {
    const Tensor query = with_heads(in[0], query_heads);
    const Tensor key = repeated_heads(with_heads(in[1], key_heads), query.size(1));
    const Tensor value = repeated_heads(with_heads(in[2], key_heads), query.size(1));
    if (key.size(0) != query.size(0) || key.sizes().slice(0, 3) != value.sizes().slice(0, 3)) {
      fail("the sizes of the queries, keys and values do not agree");
    }
    check_result_fits(element_count({query.size(0), query.size(1), query.size(2), key.size(2)}),
                      query);
    std::optional<Tensor> mask;
    if (in.has(3)) mask = attention_mask(in[3], query, key.size(2), is_causal, pads_mask);
    const Tensor y = at::scaled_dot_product_attention(
        query, key, as_type(value, query.scalar_type()), mask, 0, is_causal && !mask, scale);
    return in[0].dim() == 3 ? y.transpose(1, 2).flatten(2) : y;
  };
}

// The last dimension holds a real part and perhaps an imaginary one.
Kernel fourier_transform(OnnxNode& node) {
  const bool is_inverse = node.flag("inverse"), is_one_sided = node.flag("onesided");
  return [=, usual = node.integer("axis", node.opset() < 20 ? 1 : -2)](const Frame& in) {
    const Tensor parts = as_type(in[0], at::kDouble);  // as ONNX's reference computes it
    const int64_t axis = axis_among(in.has(2) ? in.integer(2) : usual, parts.dim());
    const Tensor x = parts.size(-1) == 1
                         ? parts.squeeze(-1)
                         : at::view_as_complex(parts.clone(at::MemoryFormat::Contiguous));
    const std::optional<int64_t> length = in.has(1) ? std::optional(in.integer(1)) : std::nullopt;
    check_result_fits(
        2 * ops::extent(x.sizes()) / ops::extent(x.size(axis)) * ops::extent(length.value_or(1)),
        parts);
    const Tensor y =
        is_one_sided ? (is_inverse ? at::fft_irfft(x, length, axis) : at::fft_rfft(x, length, axis))
                     : (is_inverse ? at::fft_ifft(x, length, axis) : at::fft_fft(x, length, axis));
    return as_type(y.is_complex() ? at::view_as_real(y.resolve_conj()) : y.unsqueeze(-1),
                   in[0].scalar_type());
  };
}

}  // namespace

OnnxOperators onnx_products() {
  return {
      {"Attention", {3, 4}, attention},    {"DFT", {1, 3}, fourier_transform},
      {"Einsum", {1, any_number}, einsum}, {"Gemm", {2, 3}, gemm},
      {"MatMul", {2, 2}, matrix_product},
  };
}

}  // namespace kiln::nn::imported
