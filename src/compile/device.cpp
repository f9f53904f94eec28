#include "compile/device.h"

#include <bit>
#include <mutex>

#include "nn/kind.h"

namespace kiln::compile {

DeviceNetwork::DeviceNetwork(nn::Module& module, at::Device device)
    : module_(module.clone()), device_(at::empty({0}, device).device()) {
  for (const nn::Node& node : module_->nodes()) {
    if (node.module->kind().has(nn::Trait::calls_q)) fail("a plan with a device cannot call q");
    for (NamedTensors* own : {&node.module->parameters, &node.module->buffers}) {
      for (auto& [name, tensor] : *own) {
        if (tensor.defined()) tensor = tensor.to(device_);
      }
    }
    node.module->relink();
  }
}

Tensor DeviceNetwork::operator()(const Tensors& inputs) {
  // Graphs share the workspaces of the stream that captured them.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);

  // Batches are padded to a power of two with their last row, so that few CUDA graphs are needed.
  const int64_t rows = inputs.front().size(0);
  const auto padded_rows = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(rows)));
  Tensors padded = inputs;
  for (Tensor& input : padded) {
    if (padded_rows > rows)
      input = input.index_select(0, at::arange(padded_rows).clamp_max(rows - 1));
  }
  Sized& sized = by_rows_.try_emplace(padded_rows, device_).first->second;
  tensor::Graph& graph = sized.graph;
  const auto run = [this, &sized](const Tensors& given) {
    sized.output = module_->forward(given).at(0);
  };

  if (graph.is_warm() && !graph.is_captured()) graph.capture(run);
  if (graph.is_captured()) {
    graph.replay(padded);
  } else {
    for (Tensor& input : padded) input = input.to(device_);
    graph.obstacle() ? run(padded) : graph.warm_up(padded, [&] { run(padded); });
    if (const auto& reason = graph.obstacle()) {
      TORCH_WARN("the plan runs without a graph: ", *reason);
    }
  }
  return sized.output.narrow(0, 0, rows).to(at::kCPU, at::kFloat, false, /*copy=*/true);
}

}  // namespace kiln::compile
