// A model that AOTInductor compiled and packaged. Loading one runs its code.
#pragma once

#include "io/exported_inputs.h"
#include "io/files.h"

namespace torch::inductor {
class AOTIModelPackageLoader;
}

namespace kiln::io {

class Exported {
 public:
  explicit Exported(const Path& path);
  ~Exported();

  at::Device device() const { return device_; }
  // Nested inputs and results are flattened, in order.
  Tensors run(const Tensors& inputs) const;

 private:
  std::vector<ExportedInput> inputs_;
  at::Device device_ = at::kCPU;
  std::unique_ptr<torch::inductor::AOTIModelPackageLoader> loader_;
};

}  // namespace kiln::io
