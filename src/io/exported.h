// A model that AOTInductor compiled and packaged. Loading one runs its code.
#pragma once

#include "io/aotinductor.h"
#include "io/exported_inputs.h"

namespace kiln::io {

class Exported {
 public:
  explicit Exported(const Path& path);

  at::Device device() const { return device_; }
  // Nested inputs and results are flattened, in order.
  Tensors run(const Tensors& inputs) const;

 private:
  std::vector<ExportedInput> inputs_;
  at::Device device_ = at::kCPU;
  CompiledModel model_;
};

}  // namespace kiln::io
