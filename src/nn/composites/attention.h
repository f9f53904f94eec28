#pragma once

#include "nn/kind.h"

namespace kiln::nn {

// The kind "attention". Its inputs are query, key, value, padding mask, needweights and mask.
struct Attention {
  static constexpr InputCount inputs{3, 6};
  int64_t dim = 512;
  int64_t heads = 8;
  double dropout = 0;
  bool bias = true;
  bool addbias = false;
  bool addzero = false;
  int64_t kdim = 0;
  int64_t vdim = 0;
  bool batchfirst = false;

  void finish();
  void build(Module& module) const;
  void initialize(Module& module) const;
  Tensors forward(Module& module, const Tensors& in) const;

  struct Inputs {
    Tensor query, key, value, mask, padding;
  };
  // Returns the output and, if `with_weights`, the attention weights averaged over the heads.
  Tensors attend(Module& module, Inputs in, bool with_weights) const;

 private:
  Tensors attend_by_step(Module& module, const Inputs& in, bool with_weights) const;
  void check_shapes(const Module& module, const Inputs& in) const;
  Tensors project(Module& module, const Inputs& in) const;
  Tensor merged_mask(const Inputs& in) const;
};

void check_heads_divide(int64_t heads, int64_t width);

// ktorch lacks this option, so it has no position, and is reported only when it is set.
template <class Layer>
args::Field batch_first_option() {
  return option("batchfirst", &Layer::batchfirst, "the batch comes before the sequence")
      .by_name_only()
      .shown_when_set();
}

}  // namespace kiln::nn
