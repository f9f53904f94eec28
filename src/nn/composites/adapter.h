#pragma once

#include "nn/kind.h"

namespace kiln::nn {

// The kind "adapter", which `bind` puts around a network that was trained elsewhere. It gives the
// network the one-hot slots and the codes that it was trained on, in place of Kiln's own.
struct Adapter {
  static constexpr InputCount inputs{1, 2};
  // Where each of the network's features is in the floating-point input. Undefined keeps them all.
  Tensor floats;
  // The network's code for each index, or -1 if it has none. Undefined keeps the indices.
  Tensor codes;
  std::vector<int64_t> results{0};
  bool log = false;

  void finish();
  void build(Module& module) const;
  void link(Module& module);
  std::string name_child(const Module& parent, const Module& child) const;
  size_t most_inputs(const Module& module) const;
  Tensor forward(Module& module, const Tensors& given) const;

  struct Recoded {
    Tensors inputs;
    Tensor lacks_code;  // batch x 1, and undefined if there are no indices
  };
  Recoded recode(Tensors given) const;
  // The chosen results side by side, as batch x output.
  Tensor join(const Tensors& all, int64_t rows) const;
};

}  // namespace kiln::nn
