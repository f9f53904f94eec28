// Stochastic weight averaging: copying parameters, averaging them, and refitting batch norms.
#include <ATen/MemoryOverlap.h>

#include "api/training/catalog.h"
#include "nn/kind.h"
#include "tensor/dtype.h"
#include "tensor/linked.h"

namespace kiln::api {
namespace {

nn::ModulePointer next_averaged_module(Call& call, Reader& arguments) {
  const View handle = arguments.next("the module");
  if (const auto* optimizer = call.find<optim::OptimizerPointer>(handle)) {
    if (auto source = (*optimizer)->source()) return source;
    fail("the optimizer has no parameters");
  }
  auto module = module_of(call.need_object(handle, "the first argument"));
  if (!module) call.mismatch("the first argument", "a module, a model or an optimizer", handle);
  return module;
}

NamedTensors& last_dictionary(Call& call, Reader& arguments) {
  auto& dictionary = call.need<TensorDictionary>(arguments.next("d"), "the second argument");
  arguments.finish();
  return dictionary.tensors;
}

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

Value copy_parameters(Call& call, View x) {
  const at::NoGradGuard no_grad;
  Reader arguments(x, call);
  NamedTensors parameters = next_averaged_module(call, arguments)->all_parameters();
  if (arguments.done()) {
    for (auto& entry : parameters) entry.tensor = entry.tensor.clone();
    return call.handle(TensorDictionary{std::move(parameters)});
  }
  NamedTensors& values = last_dictionary(call, arguments);
  PendingCopies copies;
  k::List found;
  for (const auto& [name, parameter] : parameters) {
    const Tensor* value = values.find(name);
    if (value) copies.add(name, parameter, *value);
    found.add(k::boolean(value != nullptr));
  }
  copies.make();
  return k::dictionary(k::symbols(parameters.names()),
                       std::move(found).collapsed(k::type::boolean));
}

int64_t averaged_so_far(const Tensor* saved) {
  if (!saved) return 1;
  const bool is_number = saved->defined() && saved->numel() == 1 && !saved->is_complex();
  const double count = is_number ? saved->item<double>() : -1;
  if (count < 0 || count >= 1e15 || count != std::floor(count)) fail("`.n must be a count");
  return static_cast<int64_t>(count);
}

Value average_parameters(Call& call, View x) {
  const at::NoGradGuard no_grad;
  Reader arguments(x, call);
  const NamedTensors parameters = next_averaged_module(call, arguments)->all_parameters();
  NamedTensors& averages = last_dictionary(call, arguments);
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
  return k::integer(count);
}

struct NormLayer {
  std::string name;
  nn::ModulePointer module;
  args::Options options;  // as found
};

std::vector<NormLayer> batch_norm_layers(nn::Module& root) {
  std::vector<NormLayer> layers;
  for (const nn::Node& node : root.nodes()) {
    if (!node.module->kind().name.starts_with("batchnorm")) continue;
    layers.push_back({node.path, node.module, node.module->options()});
  }
  return layers;
}

args::Options with_momentum(Call& call, const NormLayer& layer, View momentum) {
  const std::vector<k::Entry> change{{"momentum", momentum}};
  return layer.module->kind().signature.update(layer.options, change, call);
}

void set_momentums(Call& call, const std::vector<NormLayer>& layers, View momentums) {
  if (!momentums.is_dictionary()) call.mismatch("momentums", "a dictionary", momentums);
  std::vector<NormLayer> changed;
  for (const auto& [name, momentum] : k::Entries(momentums)) {
    const NormLayer& layer = find_named(layers, "batchnorm layer", name);
    changed.push_back({name, layer.module, with_momentum(call, layer, momentum)});
  }
  for (const NormLayer& layer : changed) layer.module->set_options(layer.options);
}

// Starts the statistics afresh, as plain averages, and gathers them if the model has data.
void refit_statistics(Call& call, const std::vector<NormLayer>& layers, train::Model* model) {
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
    for (const NormLayer& layer : layers) {
      layer.module->set_options(with_momentum(call, layer, k::null()));
      for (const auto& [name, buffer] : layer.module->buffers) {
        if (buffer.defined()) buffer.fill_(name == "running_var" ? 1 : 0);
      }
    }
    if (layers.empty() || !model || model->train.data.inputs().tensors.empty()) return;
    train::forward_pass(*model);
  } catch (...) {
    put_back_momentums();
    old_statistics.make();
    throw;
  }
  put_back_momentums();
}

Value refit_batch_norms(Call& call, View x) {
  Reader arguments(x, call);
  const std::vector<NormLayer> layers = batch_norm_layers(*next_averaged_module(call, arguments));
  if (!arguments.done()) {
    const View momentums = arguments.next("momentums");
    arguments.finish();
    set_momentums(call, layers, momentums);
    return k::null();
  }
  std::vector<std::string> names;
  k::List momentums;
  for (const NormLayer& layer : layers) {
    names.push_back(layer.name);
    momentums.add(layer.module->kind().signature.field("momentum").write(layer.options));
  }
  const auto* model = call.find<train::ModelPointer>(x);
  refit_statistics(call, layers, model ? model->get() : nullptr);
  return k::dictionary(k::symbols(names), std::move(momentums).collapsed(k::type::float64));
}

}  // namespace

void add_averaging_functions(Functions& functions) {
  add(functions,
      {
          {"copyparms", "m | (m;d)",
           "Copies the parameters to a new dictionary, or from d, saying which it found.",
           copy_parameters},
          {"avgparms", "(m;d)",
           "Adds the parameters to the running averages in d, and returns the count so far.",
           average_parameters},
          {"batchnorm", "m | (m;momentums)",
           "Resets batchnorm layers and returns their momentums; a model refits them to its data.",
           refit_batch_norms},
      });
}

}  // namespace kiln::api
