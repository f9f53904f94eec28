// Modules that hold children or tensors without running them.
#include "nn/composites/holders.h"

#include "nn/composites/catalog.h"
#include "nn/composites/parts.h"

namespace kiln::nn {
namespace {

struct ModuleList {
  std::string name_child(const Module& parent, const Module&) const {
    return next_position(parent);
  }
};

struct ModuleDictionary {
  std::string name_child(const Module& parent, const Module& child) const {
    return own_name_or(child, next_position(parent));
  }
};

void hold_tensors(Module& module, NamedTensors& own, const NamedTensors& given) {
  for (const auto& [name, tensor] : given) {
    check_new_tensor(module, name, tensor);
    own.add(name, tensor);
  }
}

}  // namespace

void check_new_tensor(Module& module, const std::string& name, const Tensor& tensor) {
  if (name.empty() || name.find('.') != std::string::npos) {
    fail("the name of a tensor must be neither null nor dotted, got `", name);
  }
  if (module.parameters.find(name) || module.buffers.find(name)) {
    fail(module.kind().name, " already uses the name `", name);
  }
  if (!tensor.defined()) fail("`", name, " is undefined");
}

void ParameterDictionary::build(Module& module) const {
  hold_tensors(module, module.parameters, dictionary.tensors);
}

void Callback::finish() const {
  if (code().empty()) fail("fn is empty");
  const auto* types = std::get_if<std::vector<std::string>>(&in);
  if (types && (types->empty() || types->size() > inputs.most)) {
    fail("in must be `tensor one to three times, got ", counted(types->size(), "symbol"));
  }
}

void Callback::build(Module& module) const {
  hold_tensors(module, module.parameters, parms.tensors);
  hold_tensors(module, module.buffers, buffers.tensors);
  for (auto& [name, tensor] : module.parameters) {
    if (tensor.is_floating_point() || tensor.is_complex()) tensor.set_requires_grad(true);
  }
}

void Callback::link(Module& module) {
  parms.tensors = module.parameters;
  buffers.tensors = module.buffers;
}

std::string Callback::name_child(const Module& parent, const Module& child) const {
  return own_name_or(child, next_position(parent));
}

size_t Callback::most_inputs(const Module&) const {
  const auto* types = std::get_if<std::vector<std::string>>(&in);
  return types ? types->size() : 1;
}

Tensor Callback::forward(Module& module, const Tensors& values) const {
  if (values.size() != most_inputs(module)) {
    fail("this callback takes ", counted(most_inputs(module), "input"), ", got ", values.size());
  }
  return invoke(code(), module, values);
}

void add_holders(Kinds& kinds) {
  kinds.push_back(declare<ModuleList>("modulelist", "torch.nn.ModuleList")
                      .with(Trait::list, Trait::transparent));
  kinds.push_back(
      declare<ModuleDictionary>("moduledict", "torch.nn.ModuleDict").with(Trait::transparent));
  kinds.push_back(
      declare<ParameterDictionary>(
          "parmdict", "torch.nn.ParameterDict",
          {option("dictionary", &ParameterDictionary::dictionary, "the parameters, by name")
               .nested()
               .shown_when_set()})
          .with(Trait::holds_given_tensors));
  kinds.push_back(
      declare<Callback>(
          "callback", "",
          {required("fn", &Callback::fn,
                    "a lambda, a string of q or, after the module's name, a function's name"),
           option("in", &Callback::in, "`tensor for each input").one_of({"tensor"}).nested(),
           option("out", &Callback::out, "the result").one_of({"tensor"}),
           option("parms", &Callback::parms, "its own parameters, by name").nested(),
           option("buffers", &Callback::buffers, "its own buffers, by name").nested()})
          .with(Trait::calls_q, Trait::holds_given_tensors)
          .described("A container whose forward pass is a q function, which is given the module "
                     "and its inputs."));
}

}  // namespace kiln::nn
