#include "train/averaging.h"

#include "nn/kind.h"
#include "tensor/dtype.h"
#include "tensor/linked.h"

namespace kiln::train {
namespace {

// Copies that are all checked before any is made.
class PendingCopies {
 public:
  void add(const std::string& name, const Tensor& target, const Tensor& value) {
    if (!value.defined() || !at::is_expandable_to(value.sizes(), target.sizes())) {
      fail("`", name, " must fit ", tensor::shape_text(target.sizes()), ", got ",
           value.defined() ? tensor::shape_text(value.sizes()) : "an undefined tensor");
    }
    if (value.is_complex() && !target.is_complex()) fail("`", name, " must not be complex");
    if (target.is_sparse()) fail("`", name, " must not be sparse");
    tensor::check_writable(target);
    // The value may share memory with a target.
    copies_.emplace_back(target, tensor::cast(value.to_dense(), target.scalar_type()).clone());
  }

  void make() const {
    for (const auto& [target, value] : copies_) target.copy_(value);
  }

 private:
  std::vector<std::pair<Tensor, Tensor>> copies_;
};

int64_t averaged_so_far(const Tensor* saved) {
  if (!saved) return 1;
  const bool is_number = saved->defined() && saved->numel() == 1 && !saved->is_complex();
  const double count = is_number ? saved->item<double>() : -1;
  if (count < 0 || count >= 1e15 || count != std::floor(count)) fail("`.n must be a count");
  return static_cast<int64_t>(count);
}

}  // namespace

void copy_matching(const NamedTensors& parameters, NamedTensors& values) {
  const at::NoGradGuard no_grad;
  PendingCopies copies;
  for (const auto& [name, parameter] : parameters) {
    if (const Tensor* value = values.find(name)) copies.add(name, parameter, *value);
  }
  copies.make();
}

int64_t add_to_averages(const NamedTensors& parameters, NamedTensors& averages) {
  const at::NoGradGuard no_grad;
  const int64_t count = averaged_so_far(averages.find(".n")) + 1;
  PendingCopies copies;
  for (const auto& [name, parameter] : parameters) {
    const Tensor& average = averages.at(name);
    if (!average.defined() || average.sizes() != parameter.sizes() ||
        !at::canCast(parameter.scalar_type(), average.scalar_type())) {
      fail("`", name, " must be like its parameter, as copyparms makes it");
    }
    copies.add(name, average, average + (parameter.to(average.device()) - average) / count);
  }
  copies.make();
  averages.set(".n", at::scalar_tensor(count, at::kDouble));
  return count;
}

std::vector<NormLayer> batch_norm_layers(nn::Module& root) {
  std::vector<NormLayer> layers;
  for (const nn::Node& node : root.nodes()) {
    if (!node.module->kind().has(nn::Trait::batch_norm)) continue;
    layers.push_back({node.path, node.module, node.module->options()});
  }
  return layers;
}

void refit_statistics(const std::vector<NormLayer>& layers, Model* model) {
  const at::NoGradGuard no_grad;
  PendingCopies old_statistics;
  for (const NormLayer& layer : layers) {
    for (const auto& [name, buffer] : layer.module->buffers) {
      if (buffer.defined()) old_statistics.add(name, buffer, buffer);
    }
  }
  const auto put_back_momentums = [&] {
    for (const NormLayer& layer : layers) layer.module->set_options(layer.options);
  };
  try {
    for (const NormLayer& layer : layers) layer.module->kind().reset_statistics(*layer.module);
    if (layers.empty() || !model || model->train.data.inputs().tensors.empty()) return;
    forward_pass(*model);
  } catch (...) {
    put_back_momentums();
    old_statistics.make();
    throw;
  }
  put_back_momentums();
}

}  // namespace kiln::train
