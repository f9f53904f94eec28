#pragma once

#include "nn/kind.h"

namespace kiln::nn {

// The module "adapter", which `bind` puts around a network that was trained elsewhere. It turns
// Kiln's one-hot columns and category codes into those that the network was trained on.
struct Adapter {
  static constexpr InputCount inputs{1, 2};
  // The position of each of the network's features in the floating-point input. If undefined, that
  // input is passed on unchanged.
  Tensor floats;
  // The network's code for each of Kiln's category indices, or -1 if the network has none. If
  // undefined, the indices are passed on unchanged.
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
  // Concatenates the network's results that `results` lists, as batch x output.
  Tensor join(const Tensors& all, int64_t rows) const;
};

}  // namespace kiln::nn
