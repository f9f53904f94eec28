// `copyparms`, `avgparms` and `batchnorm`, for stochastic weight averaging.
#include "train/averaging.h"
#include "api/training/catalog.h"
#include "nn/kind.h"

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

Value copy_parameters(Call& call, View x) {
  const at::NoGradGuard no_grad;
  Reader arguments(x, call);
  NamedTensors parameters = next_averaged_module(call, arguments)->all_parameters();
  if (arguments.done()) {
    for (auto& entry : parameters) entry.tensor = entry.tensor.clone();
    return call.handle(TensorDictionary{std::move(parameters)});
  }
  NamedTensors& values = last_dictionary(call, arguments);
  train::copy_matching(parameters, values);
  k::List found;
  for (const auto& [name, parameter] : parameters)
    found.add(k::boolean(values.find(name) != nullptr));
  return k::dictionary(k::symbols(parameters.names()),
                       std::move(found).collapsed(k::type::boolean));
}

Value average_parameters(Call& call, View x) {
  Reader arguments(x, call);
  const NamedTensors parameters = next_averaged_module(call, arguments)->all_parameters();
  NamedTensors& averages = last_dictionary(call, arguments);
  return k::integer(train::add_to_averages(parameters, averages));
}

args::Options with_momentum(Call& call, const train::NormLayer& layer, View momentum) {
  const std::vector<k::Entry> change{{"momentum", momentum}};
  return layer.module->kind().signature.update(layer.options, change, call);
}

void set_momentums(Call& call, const std::vector<train::NormLayer>& layers, View momentums) {
  if (!momentums.is_dictionary()) call.mismatch("momentums", "a dictionary", momentums);
  std::vector<train::NormLayer> changed;
  for (const auto& [name, momentum] : k::Entries(momentums)) {
    const train::NormLayer& layer = find_named(layers, "batchnorm layer", name);
    changed.push_back({name, layer.module, with_momentum(call, layer, momentum)});
  }
  for (const train::NormLayer& layer : changed) layer.module->set_options(layer.options);
}

Value refit_batch_norms(Call& call, View x) {
  Reader arguments(x, call);
  const std::vector<train::NormLayer> layers =
      train::batch_norm_layers(*next_averaged_module(call, arguments));
  if (!arguments.done()) {
    const View momentums = arguments.next("momentums");
    arguments.finish();
    set_momentums(call, layers, momentums);
    return k::null();
  }
  std::vector<std::string> names;
  k::List momentums;
  for (const train::NormLayer& layer : layers) {
    names.push_back(layer.name);
    momentums.add(layer.module->kind().signature.field("momentum").write(layer.options));
  }
  const auto* model = call.find<train::ModelPointer>(x);
  train::refit_statistics(layers, model ? model->get() : nullptr);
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
