// Reading, setting and freezing a module's tensors.
#include <ATen/ExpandUtils.h>
#include <ATen/MemoryOverlap.h>

#include "api/modules/catalog.h"
#include "api/modules/saved.h"
#include "nn/composites/holders.h"
#include "tensor/dtype.h"
#include "tensor/linked.h"

namespace kiln::api {
namespace {

// A private copy of new values, such that copying them into the target cannot fail.
Tensor values_fitted_to(const Tensor& target, const Tensor& values, const std::string& name) {
  if (!target.defined() || !values.defined()) fail("`", name, " or its new value is undefined");
  if (target.is_sparse() || values.is_sparse()) fail("`", name, " and its value must be dense");
  if (!at::is_expandable_to(values.sizes(), target.sizes())) {
    fail("`", name, " is ", tensor::shape_text(target.sizes()), ", and cannot be set from ",
         tensor::shape_text(values.sizes()));
  }
  if (values.is_complex() && !target.is_complex()) fail("`", name, " cannot hold complex values");
  tensor::check_writable(target);
  return tensor::cast(values.detach(), target.scalar_type()).clone();
}

// Scripts for ktorch may add a tensor to any module. Otherwise a new name is more likely a slip.
bool takes_new_tensors(Call& call, const nn::Module& module) {
  return call.ownership() == Ownership::manual || nn::holds_given_tensors(module);
}

template <NamedTensors nn::Module::* which>
Value read_or_set_module_tensor(Call& call, View x) {
  constexpr bool is_parameter = which == &nn::Module::parameters;
  const char* what = is_parameter ? "parameter" : "buffer";
  Reader arguments(x, call);
  const nn::ModulePointer module = need_module_tree(call, arguments.next("the module"));
  const auto name = arguments.need<std::string>("name");
  NamedTensors known = module->collect(which, /*aliases=*/true);
  if (arguments.done()) return call.handle(known.at(name, what));

  const Tensor values = call.tensor(arguments.next("the value"), "the value");
  arguments.finish();
  if (!known.find(name) && name.find('.') == std::string::npos &&
      takes_new_tensors(call, *module)) {
    nn::check_new_tensor(*module, name, values);
    if (is_parameter && nn::can_have_gradient(values)) values.set_requires_grad(true);
    ((*module).*which).add(name, values);
    module->relink();
    return k::null();
  }
  const Tensor& target = known.at(name, what);
  const at::NoGradGuard no_grad;
  target.copy_(values_fitted_to(target, values, name));
  return k::null();
}

// Reads (names;values?) or a dictionary. A name without a value has an undefined tensor.
NamedTensors read_names_and_values(Call& call, Reader& arguments) {
  const View first = arguments.next("names");
  const auto names = first.symbols();
  NamedTensors given;
  if (!names) {
    given = args::read<args::Weights>(first, "the second argument, if not names,", call).tensors;
    take_over_dictionary_values(call, first);
  } else if (arguments.done()) {
    for (const std::string& name : *names) given.set(name, Tensor());
  } else {
    k::List pair;
    pair.add(Value::retain(first)).add(Value::retain(arguments.next("values")));
    given = args::read<args::Weights>(std::move(pair).general(), "values", call).tensors;
  }
  arguments.finish();
  return given;
}

template <bool gradient>
Value set_trainable(Call& call, View x) {
  Reader arguments(x, call);
  const View first = arguments.next("the module");
  const Object& object = call.need_object(first, "the first argument");
  const auto* dictionary = std::get_if<TensorDictionary>(&object);
  const nn::ModulePointer module = module_of(object);
  Tensors targets, values;
  if (arguments.done()) {
    targets = module ? module->all_parameters().tensors() : tensors_of(object);
    if (module) std::erase_if(targets, std::not_fn(nn::can_have_gradient));
  } else {
    if (!module && !dictionary) {
      call.mismatch("the first argument", "a module, a model or a dictionary", first);
    }
    const NamedTensors known =
        module ? module->collect(&nn::Module::parameters, /*aliases=*/true) : dictionary->tensors;
    for (const auto& [name, given] : read_names_and_values(call, arguments)) {
      targets.push_back(known.at(name, "parameter"));
      values.push_back(given.defined() ? values_fitted_to(targets.back(), given, name) : given);
    }
  }
  for (const Tensor& target : targets) {
    if (!target.defined()) fail("a tensor is undefined");
    if (gradient && !nn::can_have_gradient(target)) {
      fail(tensor::dtype_of(target.scalar_type()).name, " values cannot have gradients");
    }
    if (!gradient && !target.is_leaf()) fail("a calculated tensor cannot be frozen: detach it");
  }
  const at::NoGradGuard no_grad;
  for (size_t i = 0; i < targets.size(); ++i) {
    if (i < values.size() && values[i].defined()) targets[i].copy_(values[i]);
    if (targets[i].is_leaf()) targets[i].set_requires_grad(gradient);
  }
  return k::null();
}

}  // namespace

void add_parameter_functions(Functions& functions) {
  const char* one = "(m;name) | (m;name;x)";
  const char* several = "handle | (m;names;values?) | (m;dictionary)";
  add(functions,
      {
          {"buffer", one, "A handle on a buffer, or sets its values.",
           read_or_set_module_tensor<&nn::Module::buffers>},
          {"freeze", several, "Stops parameters being trained, and can set their values.",
           set_trainable<false>},
          {"parm", one, "A handle on a parameter, or sets its values.",
           read_or_set_module_tensor<&nn::Module::parameters>},
          {"unfreeze", several, "Lets parameters be trained, and can set their values.",
           set_trainable<true>},
      });
}

}  // namespace kiln::api
