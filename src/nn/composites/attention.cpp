#include "nn/composites/attention.h"

#include "nn/composites/catalog.h"
#include "nn/composites/parts.h"
#include "nn/layers/dropout.h"
#include "nn/layers/layer_norm.h"
#include "nn/layers/linear.h"
#include "tensor/dtype.h"
#include "tensor/linked.h"
#include "tensor/memory.h"

namespace kiln::nn {
namespace {

// The position of each of an Attention's parameters.
enum AttentionSlot : size_t {
  packed_slot,
  query_slot,
  bias_slot = 4,
  key_row_slot,
  value_row_slot
};

// A mask to add to the scores. In a boolean one, true hides a position.
Tensor additive_mask(const Tensor& mask, const Tensor& like) {
  if (mask.is_floating_point()) return mask.to(like.scalar_type());
  if (mask.scalar_type() != at::kBool) {
    fail("a mask must be booleans, reals or floats, got ",
         tensor::dtype_of(mask.scalar_type()).name, " values");
  }
  return at::zeros(mask.sizes(), like.options())
      .masked_fill_(mask, -std::numeric_limits<double>::infinity());
}

// For queries and keys of batch x heads x length x features.
Tensor attention_weights(const Tensor& query, const Tensor& key, const Tensor& mask) {
  check_fits_in_memory(
      3.0 * query.element_size() * query.size(0) * query.size(1) * query.size(2) * key.size(2),
      "the attention weights");
  const Tensor scores =
      at::matmul(query / std::sqrt(static_cast<double>(query.size(-1))), key.transpose(-2, -1));
  return at::softmax(mask.defined() ? scores + mask : scores, -1);
}

// Only a GPU's fused kernels support dropout of the attention weights.
bool is_fused(const Tensor& query, double dropout) {
  return dropout == 0 || (query.is_cuda() && dropout < 1);
}

Tensor fused_attention(const Tensor& query, const Tensor& key, const Tensor& value,
                       const Tensor& mask, double dropout) {
  return at::scaled_dot_product_attention(
      query, key, value, mask.defined() ? std::optional(tensor::unlinked(mask)) : std::nullopt,
      dropout);
}

struct SelfAttention {
  static constexpr InputCount inputs{1, 2};
  int64_t dim = 512;
  int64_t heads = 8;
  double dropout = 0;
  bool norm = false;

  void finish() const { check_heads_divide(heads, dim); }

  void build(Module& module) const {
    if (norm) module.add_built_in("norm", make_module("layernorm", LayerNorm{{dim}}));
    module.add_built_in("in", make_module("linear", Linear{dim, 3 * dim, !norm}));
    module.add_built_in("drop", make_module("drop", Dropout{dropout}));
    module.add_built_in("out", make_module("linear", Linear{dim, dim}));
  }

  Tensor forward(Module& module, const Tensors& in) const {
    const Tensor& x = in[0];
    check_floating(module, x);
    if (x.dim() != 3 || x.size(2) != dim || x.numel() == 0) {
      fail("selfattention needs batch x length x ", dim, ", got ", tensor::shape_text(x.sizes()));
    }
    const int64_t batch = x.size(0), length = x.size(1);
    Tensor mask = optional_input(in, 1);
    if (mask.defined()) {
      if (mask.dim() < 2 || mask.dim() > 4 || std::min(mask.size(-2), mask.size(-1)) < length) {
        fail("the mask must be at least ", length, " x ", length, ", got ",
             tensor::shape_text(mask.sizes()));
      }
      mask = additive_mask(mask.narrow(-2, 0, length).narrow(-1, 0, length), x)
                 .expand({batch, heads, length, length});
    }
    const size_t first = norm ? 1 : 0;
    const Tensors parts = module.child(first)(norm ? module.child(0)(x) : x)
                              .view({batch, length, 3, heads, dim / heads})
                              .permute({2, 0, 3, 1, 4})
                              .unbind();
    Module& drop = module.child(first + 1);
    const double dropped = drop.training() ? dropout : 0;
    const Tensor mixed = is_fused(x, dropped)
                             ? fused_attention(parts[0], parts[1], parts[2], mask, dropped)
                             : drop(attention_weights(parts[0], parts[1], mask)).matmul(parts[2]);
    return module.child(first + 2)(mixed.transpose(1, 2).reshape(x.sizes()));
  }
};

}  // namespace

void check_heads_divide(int64_t heads, int64_t width) {
  if (width % heads != 0) fail("heads must divide ", width, ", got ", heads);
}

void Attention::finish() {
  check_heads_divide(heads, dim);
  if (kdim <= 0) kdim = dim;
  if (vdim <= 0) vdim = dim;
}

void Attention::build(Module& module) const {
  const bool is_packed = kdim == dim && vdim == dim;
  module.add_parameter("in_proj_weight", {3 * dim, dim}, is_packed);
  module.add_parameter("q_proj_weight", {dim, dim}, !is_packed);
  module.add_parameter("k_proj_weight", {dim, kdim}, !is_packed);
  module.add_parameter("v_proj_weight", {dim, vdim}, !is_packed);
  module.add_parameter("in_proj_bias", {3 * dim}, bias);
  module.add_parameter("bias_k", {1, 1, dim}, addbias);
  module.add_parameter("bias_v", {1, 1, dim}, addbias);
  module.add_built_in("out_proj", make_module("linear", Linear{dim, dim, bias}));
}

void Attention::initialize(Module& module) const {
  for (size_t slot = packed_slot; slot < bias_slot; ++slot) {
    if (module.parameters[slot].defined()) fill_glorot(module.parameters[slot]);
  }
  if (bias) {
    module.parameters[bias_slot].zero_();
    module.child(0).parameters[1].zero_();
  }
  if (addbias) {
    const double deviation = 1 / std::sqrt(static_cast<double>(dim));
    module.parameters[key_row_slot].normal_(0, deviation);
    module.parameters[value_row_slot].normal_(0, deviation);
  }
}

Tensors Attention::forward(Module& module, const Tensors& in) const {
  const Tensor flag = optional_input(in, 4);
  if (flag.defined() && flag.numel() != 1) {
    fail("needweights, the fifth input, must be an atom, got ", tensor::shape_text(flag.sizes()));
  }
  return attend(module, {in[0], in[1], in[2], optional_input(in, 5), optional_input(in, 3)},
                !flag.defined() || flag.is_nonzero());
}

void Attention::check_shapes(const Module& module, const Inputs& in) const {
  const auto check = [&](const char* name, const Tensor& x, const Tensor& lengths, int64_t width) {
    check_floating(module, x);
    if (x.dim() != 3 || x.numel() == 0 ||
        x.sizes() != at::IntArrayRef{lengths.size(0), in.query.size(1), width}) {
      fail("the ", name, " of attention must be ", batchfirst ? "batch x length" : "length x batch",
           " x ", width, ", in step with the other inputs, got ",
           tensor::shape_text((batchfirst && x.dim() == 3 ? x.transpose(0, 1) : x).sizes()));
    }
  };
  check("query", in.query, in.query, dim);
  check("key", in.key, in.key, kdim);
  check("value", in.value, in.key, vdim);
}

Tensors Attention::project(Module& module, const Inputs& in) const {
  const NamedTensors& own = module.parameters;
  const Tensor& packed = own[packed_slot];
  if (packed.defined() && in.query.is_same(in.key) && in.key.is_same(in.value)) {
    return at::linear(in.query, packed, own[bias_slot]).chunk(3, -1);
  }
  Tensors parts{in.query, in.key, in.value};
  for (int64_t i = 0; i < 3; ++i) {
    parts[i] = at::linear(parts[i],
                          packed.defined() ? packed.narrow(0, i * dim, dim) : own[query_slot + i],
                          bias ? own[bias_slot].narrow(0, i * dim, dim) : Tensor());
  }
  return parts;
}

// Both masks as one, which broadcasts to batch x heads x queries x keys.
Tensor Attention::merged_mask(const Inputs& in) const {
  const int64_t queries = in.query.size(0), batch = in.query.size(1), keys = in.key.size(0);
  Tensor merged;
  if (in.mask.defined()) {
    if (in.mask.sizes() != at::IntArrayRef{queries, keys} &&
        in.mask.sizes() != at::IntArrayRef{batch * heads, queries, keys}) {
      fail("the mask must be ", queries, " x ", keys, ", or ", batch * heads, " of those, got ",
           tensor::shape_text(in.mask.sizes()));
    }
    merged = additive_mask(in.mask, in.query);
    if (merged.dim() == 3) merged = merged.unflatten(0, {batch, heads});
  }
  if (in.padding.defined()) {
    if (in.padding.sizes() != at::IntArrayRef{batch, keys}) {
      fail("the padding mask must be ", batch, " x ", keys, ", got ",
           tensor::shape_text(in.padding.sizes()));
    }
    const Tensor padding = additive_mask(in.padding, in.query).reshape({batch, 1, 1, keys});
    merged = merged.defined() ? merged + padding : padding;
  }
  const int64_t added = (addbias ? 1 : 0) + (addzero ? 1 : 0);
  return merged.defined() && added > 0 ? at::constant_pad_nd(merged, {0, added}) : merged;
}

Tensors Attention::attend(Module& module, Inputs in, bool with_weights) const {
  if (in.query.dim() == 2 && in.key.dim() == 2 && in.value.dim() == 2) {
    for (Tensor* x : {&in.query, &in.key, &in.value}) *x = x->unsqueeze(1);
    if (in.padding.defined()) in.padding = in.padding.unsqueeze(0);
    const Tensors batched = attend_by_step(module, in, with_weights);
    return {batched[0].squeeze(1), with_weights ? batched[1].squeeze(0) : Tensor()};
  }
  if (!batchfirst) return attend_by_step(module, in, with_weights);
  const auto turned = [](const Tensor& x) { return x.dim() == 3 ? x.transpose(0, 1) : x; };
  // Inputs that are the same tensor must stay the same, so that one product projects them all.
  const Tensor query = turned(in.query);
  const Tensor key = in.key.is_same(in.query) ? query : turned(in.key);
  const Tensor value = in.value.is_same(in.key) ? key : turned(in.value);
  const Tensors results =
      attend_by_step(module, {query, key, value, in.mask, in.padding}, with_weights);
  return {turned(results[0]), results[1]};
}

// For inputs of length x batch x features.
Tensors Attention::attend_by_step(Module& module, const Inputs& in, bool with_weights) const {
  check_shapes(module, in);
  const Tensor mask = merged_mask(in);
  const int64_t batch = in.query.size(1);
  Tensors parts = project(module, in);
  for (const size_t i : {1, 2}) {
    if (addbias) {
      const Tensor& row = module.parameters[i == 1 ? key_row_slot : value_row_slot];
      parts[i] = at::cat({parts[i], row.expand({1, batch, dim})});
    }
    if (addzero) parts[i] = at::cat({parts[i], parts[i].new_zeros({1, batch, dim})});
  }
  for (Tensor& part : parts) part = part.unflatten(2, {heads, dim / heads}).permute({1, 2, 0, 3});

  const double dropped = module.training() ? dropout : 0;
  Tensor weights;
  if (with_weights || !is_fused(in.query, dropped)) {
    weights = at::dropout(attention_weights(parts[0], parts[1], mask), dropped, true);
  }
  const Tensor mixed = weights.defined()
                           ? weights.matmul(parts[2])
                           : fused_attention(parts[0], parts[1], parts[2], mask, dropped);
  return {module.child(0)(mixed.permute({2, 0, 1, 3}).contiguous().view(in.query.sizes())),
          with_weights ? weights.mean(1) : Tensor()};
}

void add_attentions(Kinds& kinds) {
  const char* dropped = "probability of zeroing an attention weight";
  kinds.push_back(
      declare<Attention>(
          "attention", "torch.nn.MultiheadAttention",
          {required_width("dim", &Attention::dim, "features of the query and the output"),
           required_width("heads", &Attention::heads, "heads, which share the features"),
           dropout_option(&Attention::dropout, dropped),
           option("bias", &Attention::bias, "learn offsets in the projections"),
           option("addbias", &Attention::addbias, "learn one more key and value"),
           option("addzero", &Attention::addzero, "add a key and a value of zeros"),
           option("kdim", &Attention::kdim, "features of the key; 0 for dim")
               .at_most(largest_width),
           option("vdim", &Attention::vdim, "features of the value; 0 for dim")
               .at_most(largest_width),
           batch_first_option<Attention>()})
          .with(Trait::mixes_steps)
          .gives("tuple"));
  kinds.push_back(
      declare<SelfAttention>(
          "selfattention", "",
          {required_width("dim", &SelfAttention::dim, "features of the input and the output"),
           required_width("heads", &SelfAttention::heads, "heads, which share the features"),
           dropout_option(&SelfAttention::dropout, dropped),
           option("norm", &SelfAttention::norm, "normalize the input first")})
          .with(Trait::mixes_steps)
          .described("Multi-head attention of batch x time x features to itself."));
}

}  // namespace kiln::nn
