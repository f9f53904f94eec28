#include "train/copying.h"

#include <unordered_map>

#include "args/option_values.h"
#include "nn/kind.h"
#include "nn/size_inference.h"
#include "train/fit/open_windows.h"
#include "train/fit/progress.h"

namespace kiln::train {
namespace {

using Counterparts = std::unordered_map<const c10::TensorImpl*, Tensor>;

void add_counterparts(nn::Module& original, nn::Module& copy, Counterparts& counterparts) {
  const NamedTensors theirs = copy.all_tensors();
  for (size_t i = 0; const auto& [name, tensor] : original.all_tensors()) {
    counterparts.emplace(tensor.unsafeGetTensorImpl(), theirs[i++]);
  }
}

NamedTensors cloned_tensors(NamedTensors tensors) {
  for (auto& [name, tensor] : tensors) {
    if (tensor.defined()) tensor = tensor.detach().clone();
  }
  return tensors;
}

// A new optimizer with the original's rule and groups, and no parameters.
optim::OptimizerPointer optimizer_like(const optim::Optimizer& original,
                                       const nn::ModulePointer& source) {
  auto optimizer = std::make_shared<optim::Optimizer>(original.rule());
  optimizer->sources.add(source);
  optimizer->edit_group(0, original.defaults(), {});
  for (size_t i = 0; i < original.groups.size(); ++i) {
    optimizer->edit_group(i, original.groups[i].options, {});
  }
  return optimizer;
}

Phase options_of(const Phase& phase) {
  return {.training = phase.training,
          .settings = phase.settings,
          .generator = phase.generator ? std::optional(phase.generator->clone()) : std::nullopt};
}

// Frozen weights are not initialised again, as they were probably pretrained.
nn::ModulePointer new_member(nn::Module& first) {
  nn::ModulePointer member = first.clone();
  member->initialize();
  const at::NoGradGuard no_grad;
  const NamedTensors originals = first.all_parameters();
  bool differs = nn::has_unknown_sizes(first);
  for (size_t i = 0; const auto& [name, parameter] : member->all_parameters()) {
    const Tensor& original = originals[i++];
    if (!original.requires_grad()) parameter.copy_(original);
    differs = differs || !parameter.equal(original);
  }
  if (!differs) fail("members would all be alike: the network has no weights that Kiln draws");
  return member;
}

}  // namespace

Model copy_of(const Model& model) {
  Model copy{.module = model.module->clone(),
             .loss = {model.loss.module->clone()},
             .train = options_of(model.train),
             .test = options_of(model.test),
             .encoding = model.encoding,
             .scale = std::make_shared<LossScale>(*model.scale)};
  // A shallow copy is enough: the tensors of a Progress are replaced, and never written to.
  if (model.progress) copy.progress = std::make_shared<Progress>(*model.progress);
  if (model.windows) copy.windows = std::make_shared<OpenWindows>(*model.windows);
  Counterparts counterparts;
  add_counterparts(*model.module, *copy.module, counterparts);
  add_counterparts(*model.loss.module, *copy.loss.module, counterparts);
  copy.optimizer = optimizer_like(*model.optimizer, copy.module);
  for (size_t i = 0; i < model.optimizer->groups.size(); ++i) {
    for (const auto& [tensor, state] : model.optimizer->groups[i].parameters) {
      const auto found = counterparts.find(tensor.unsafeGetTensorImpl());
      // Whatever reads such a tensor, as a q function may, would not read a copy of it.
      if (found == counterparts.end())
        fail("the optimizer holds a tensor that is not the module's");
      copy.optimizer->groups[i].parameters.push_back({found->second, cloned_tensors(state)});
    }
  }
  return copy;
}

void make_ensemble(Model& model, int64_t members, const std::string& outputs) {
  nn::Module& first = *model.module;
  first.check_tree_fits(members);
  const nn::Kind& kind = find_named(nn::module_kinds(), "module", "ensemble");
  const nn::ModulePointer ensemble =
      nn::Module::create(kind, args::options_from(kind.signature, {{"outputs", outputs}}));
  ensemble->set_training(first.own_training());
  std::vector<Counterparts> others(members - 1);
  ensemble->add_built_in("0", model.module);
  for (Counterparts& counterparts : others) {
    const nn::ModulePointer member = new_member(first);
    add_counterparts(first, *member, counterparts);
    ensemble->add_built_in(text(ensemble->children().size()), member);
  }
  const optim::OptimizerPointer optimizer = optimizer_like(*model.optimizer, ensemble);
  for (size_t i = 0; const optim::Group& group : model.optimizer->groups) {
    Tensors parameters = group.tensors();
    for (const Counterparts& counterparts : others) {
      for (const Tensor& tensor : group.tensors()) {
        const auto found = counterparts.find(tensor.unsafeGetTensorImpl());
        if (found != counterparts.end()) parameters.push_back(found->second);
      }
    }
    optimizer->edit_group(i++, group.options, parameters);
  }
  model.module = ensemble;
  model.optimizer = optimizer;
}

}  // namespace kiln::train
