#include "ops/op.h"

namespace kiln::ops {

Op simple(std::string name, const std::string& overload, std::string arguments, Output output) {
  std::string python = overload.substr(0, overload.find('.'));
  if (python.starts_with("linalg_") || python.starts_with("fft_")) python[python.find('_')] = '.';
  return {std::move(name), "torch." + python, {{overload, std::move(arguments)}}, output};
}

const Ops& ktorch_ops() {
  static const Ops table = [] {
    Ops ops;
    for (const auto topic : {pointwise_ops, reduction_ops, sorting_ops, diagonal_ops, product_ops,
                             factorization_ops, spectral_ops}) {
      std::ranges::move(topic(), std::back_inserter(ops));
    }
    return ops;
  }();
  return table;
}

}  // namespace kiln::ops
