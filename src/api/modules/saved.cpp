#include "api/modules/saved.h"

#include "nn/composites/holders.h"
#include "tensor/dtype.h"

namespace kiln::api {
namespace {

Tensor saved_tensor(Call& call, const k::Entry& saved, const k::Entries& cells) {
  Tensor values = tensor::from_q(saved.value, saved.name);
  if (!values.defined()) fail("`", saved.name, " has no values");
  const auto column = cells.find("dtypes");
  if (!column) return values;
  const k::Entries dtypes(*column);
  const auto named = dtypes.find(saved.name);
  if (!named) return values;
  const auto dtype = args::read<at::ScalarType>(*named, "dtypes", call);
  if (!at::isComplexType(dtype)) return tensor::cast(values, dtype);
  if (values.dim() == 0 || values.size(0) != 2) fail("`", saved.name, " must have two parts");
  return at::complex(values[0], values[1]).to(dtype);
}

void load_saved_tensors(Call& call, nn::Module& module, NamedTensors& own, View saved,
                        const k::Entries& cells) {
  const std::string& type = module.kind().name;
  const k::Entries entries(saved);
  for (const auto& [name, tensor] : own) {
    if (tensor.defined() && !entries.find(name)) fail("the state of ", type, " lacks `", name);
  }
  for (const k::Entry& entry : entries) {
    Tensor values = saved_tensor(call, entry, cells);
    Tensor* slot = own.find(entry.name);
    if (!slot) {
      nn::check_new_tensor(module, entry.name, values);
      own.add(entry.name, values);
      continue;
    }
    // q cannot hold the shape of an empty array.
    if (slot->defined() && slot->numel() == 0 && values.numel() == 0) {
      values = values.reshape(slot->sizes());
    }
    nn::check_fits_slot(module, entry.name, *slot, values);
    *slot = values;
  }
}

}  // namespace

bool usual_gradient_flag(const nn::Module& module, const Tensor& parameter) {
  const auto starts_frozen = module.kind().starts_frozen;
  return nn::can_have_gradient(parameter) && !(starts_frozen && starts_frozen(module));
}

Value module_options(const nn::Module& module, bool all, bool with_tensors) {
  // The tensors of a parmdict are all its options.
  if (nn::holds_given_tensors(module) && !module.kind().has(nn::Trait::calls_q)) {
    return tensor::to_q(with_tensors ? module.parameters : NamedTensors());
  }
  const args::Signature& signature = module.kind().signature;
  std::vector<bool> shown = signature.shown(module.options(), all);
  for (size_t i = 0; !with_tensors && i < shown.size(); ++i) {
    const std::string& name = signature.fields()[i].name;
    if (name == "parms" || name == "buffers") shown[i] = false;
  }
  return signature.dump(module.options(), shown);
}

void load_module_row(Call& call, nn::Module& module, const k::Entries& cells) {
  if (const auto saved = cells.find("parms")) {
    load_saved_tensors(call, module, module.parameters, *saved, cells);
    const auto column = cells.find("frozen");
    std::vector<std::string> frozen;
    if (column) frozen = args::read<std::vector<std::string>>(*column, "frozen", call);
    for (const std::string& name : frozen) module.parameters.at(name, "parameter");
    for (const auto& [name, tensor] : module.parameters) {
      if (!tensor.defined() || !nn::can_have_gradient(tensor)) continue;
      tensor.set_requires_grad(column ? std::ranges::count(frozen, name) == 0
                                      : usual_gradient_flag(module, tensor));
    }
  }
  if (const auto saved = cells.find("buffers")) {
    load_saved_tensors(call, module, module.buffers, *saved, cells);
  }
  if (const auto flag = cells.find("training")) {
    module.set_training(args::read<bool>(*flag, "training", call));
  }
  module.relink();
}

void tie_module_row(Call& call, nn::Module& module, nn::Module& root, const k::Entries& cells) {
  const auto column = cells.find("tied");
  if (!column) return;
  for (const auto& [name, path] : k::Entries(*column)) {
    const auto which =
        module.parameters.find(name) ? &nn::Module::parameters : &nn::Module::buffers;
    Tensor* slot = (module.*which).find(name);
    const Tensor first =
        root.collect(which, /*aliases=*/true).at(args::read<std::string>(path, "tied", call));
    if (!slot || !slot->defined() || slot->sizes() != first.sizes()) {
      fail(module.kind().name, " has no `", name, " of the size of the tensor that it is tied to");
    }
    *slot = first;
  }
  module.relink();
}

}  // namespace kiln::api
