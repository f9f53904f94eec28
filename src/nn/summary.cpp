#include "nn/summary.h"

#include <unordered_map>
#include <unordered_set>

#include "nn/kind.h"
#include "nn/tracing.h"
#include "tensor/random_state.h"

namespace kiln::nn {
namespace {

class ShapeListener final : public ModuleListener {
 public:
  void note_read_back(const Tensor&) override {}

  Tensors run_module(Module& module, const Tensors&,
                     c10::function_ref<Tensors()> forward) override {
    Tensors results = forward();
    if (!results.empty() && results[0].defined() && results[0].dim() > 0) {
      shapes.try_emplace(&module, results[0].sizes().slice(1).vec());
    }
    return results;
  }

  std::unordered_map<const Module*, std::vector<int64_t>> shapes;
};

}  // namespace

std::vector<LayerSummary> summarise(Module& root, Tensors inputs) {
  const ModulePointer copy = inputs.empty() ? root.shared_from_this() : root.clone();
  ShapeListener listener;
  if (!inputs.empty()) {
    const tensor::RandomStateGuard kept;  // inferring sizes of 0N draws weights
    const tensor::Untraced outer;
    const ForcedMode mode(false, false);
    tensor::TraceListener::current() = &listener;
    run(*copy, std::move(inputs));
  }
  std::vector<LayerSummary> layers;
  std::unordered_set<const void*> seen;
  for (const Node& node : copy->nodes()) {
    LayerSummary& layer = layers.emplace_back(node.path, node.module->kind().name,
                                              listener.shapes[node.module.get()]);
    for (const auto& [name, tensor] : node.module->parameters) {
      if (!tensor.defined() || !seen.insert(tensor.unsafeGetTensorImpl()).second) continue;
      layer.parameters += tensor.numel();
      layer.trainable += tensor.requires_grad() ? tensor.numel() : 0;
    }
  }
  return layers;
}

}  // namespace kiln::nn
