// Running modules.
#include "api/modules/catalog.h"
#include "io/exported.h"
#include "nn/imported/ports.h"

namespace kiln::api {
namespace {

// An imported module also takes its inputs as a dictionary, by the names in its file. A dictionary
// of tensors that has none of those names is taken in order, as it is by any module.
Tensors given_inputs(Call& call, const nn::Module& module, Views given) {
  const auto* held = given.size() == 1 ? call.find<TensorDictionary>(given.front()) : nullptr;
  const bool is_named = held || (given.size() == 1 && given.front().is_dictionary());
  const auto ports = is_named ? nn::ports_of(module) : std::nullopt;
  if (!ports) return call.inputs(given, "the input");
  NamedTensors named;
  if (held) {
    named = held->tensors;
    const auto is_given = [&](const nn::Port& port) { return named.find(port.name) != nullptr; };
    if (std::ranges::none_of(ports->inputs, is_given)) return named.tensors();
  } else {
    for (const auto& [name, value] : k::Entries(given.front()))
      named.add(name, call.tensor(value, name));
  }
  for (const auto& [name, tensor] : named) find_named(ports->inputs, "input", name);
  Tensors inputs;
  inputs.reserve(ports->inputs.size());
  for (const nn::Port& port : ports->inputs) inputs.push_back(named.at(port.name));
  return inputs;
}

// `phase` supplies the inputs for a model that is given none. If it is null, there is no such
// default.
Tensors run_module(Call& call, View x, train::Phase train::Model::* phase) {
  Reader arguments(x, call);
  const View first = arguments.next("the module");
  if (const auto* exported = call.find<ExportedPointer>(first)) {
    return (*exported)->run(call.inputs(arguments.rest(), "the input"));
  }
  const Object* object = call.object(first);
  nn::ModulePointer module = object ? module_of(*object) : nullptr;
  if (!module) call.mismatch("the first argument", "a module or a model", first);
  if (const auto path = arguments.maybe<std::string>()) module = nn::descendant(*module, *path);
  if (module->writes_when_evaluated()) ObjectLock::switch_to(Access::changes);

  const auto* model = std::get_if<train::ModelPointer>(object);
  if (model && phase && arguments.done()) {
    const train::Phase& own = (**model).*phase;
    if (own.data.empty()) {
      fail("the model has no data: set it with ", own.training ? "train" : "test",
           "(model;inputs;targets)");
    }
    return nn::run(*module, own.current().inputs);
  }
  arguments.peek("the input");
  return nn::run(*module, given_inputs(call, *module, arguments.rest()));
}

Value outputs_as_handle(Call& call, Tensors results) {
  return results.size() == 1 ? call.handle(results.front()) : call.handle(std::move(results));
}

template <bool training, bool gradients>
Value forward_to_handle(Call& call, View x) {
  const nn::ForcedMode mode(training, gradients);
  constexpr auto phase = training ? &train::Model::train : &train::Model::test;
  return outputs_as_handle(call, run_module(call, x, phase));
}

Value forward_as_set(Call& call, View x) {
  return outputs_as_handle(call, run_module(call, x, nullptr));
}

Value evaluate(Call& call, View x) {
  const nn::ForcedMode mode(false, false);
  const Tensors results = run_module(call, x, &train::Model::test);
  return results.size() == 1 ? tensor::to_q(results.front()) : tensor::to_q(results);
}

}  // namespace

void add_forward_functions(Functions& functions) {
  const char* forms = "(m;child?;inputs..) | model";
  add(functions,
      {
          {"forward", forms, "Runs a module in training mode, recording gradients.",
           forward_to_handle<true, true>},
          {"nforward", forms, "Runs a module in training mode, without gradients.",
           forward_to_handle<true, false>},
          {"eforward", forms, "Runs a module in evaluation mode, without gradients.",
           forward_to_handle<false, false>, Access::reads},
          {"evaluate", forms, "As eforward, giving q arrays.", evaluate, Access::reads},
          {"kforward", "(m;child?;inputs..)",
           "Runs a module in the modes already in force, as a callback should.", forward_as_set},
      });
}

}  // namespace kiln::api
