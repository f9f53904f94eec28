// A plan's network on a GPU: one step, which replays a CUDA graph.
#pragma once

#include <map>

#include "nn/module.h"
#include "tensor/cuda_graph.h"

namespace kiln::compile {

class DeviceNetwork {
 public:
  // Works on a copy of the module.
  DeviceNetwork(nn::Module& module, at::Device device);

  // Returns the module's first result. The result and the inputs are on the CPU, batch first.
  Tensor operator()(const Tensors& inputs);

 private:
  // The CUDA graph and its output for one batch size.
  struct Sized {
    explicit Sized(at::Device device) : graph(device) {}

    Tensor output;
    tensor::Graph graph;
  };

  const nn::ModulePointer module_;
  const at::Device device_;
  std::map<int64_t, Sized> by_rows_;
};

}  // namespace kiln::compile
