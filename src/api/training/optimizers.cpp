// Making, editing and stepping optimizers.
#include "api/inspection/report.h"
#include "api/settings.h"
#include "api/training/catalog.h"
#include "api/training/optimizer_state.h"

namespace kiln::api {
namespace {

optim::OptimizerPointer need_optimizer(Call& call, View handle) {
  auto optimizer = optimizer_of(call.need_object(handle, "the first argument"));
  if (!optimizer) call.mismatch("the first argument", "an optimizer or a model", handle);
  return optimizer;
}

// The parameters of submodules given by index or name, and parameters given by name.
Tensors selected_parameters(Call& call, nn::Module& module, View selection) {
  Tensors selected;
  const auto take = [&](const Tensors& tensors) {
    for (const Tensor& tensor : tensors) {
      const auto same = [&](const Tensor& other) { return other.is_same(tensor); };
      if (std::ranges::none_of(selected, same)) selected.push_back(tensor);
    }
  };
  if (const auto indices = selection.integers()) {
    for (const int64_t i : *indices) take(nn::descendant(module, i)->all_parameters().tensors());
    return selected;
  }
  const auto names = selection.symbols();
  if (!names) call.mismatch("the selection", "indices or names", selection);
  struct Choice {
    std::string name;
    Tensors parameters;
  };
  std::vector<Choice> choices;
  for (const nn::Node& node : module.nodes()) {
    if (node.depth > 0) choices.push_back({node.path, node.module->all_parameters().tensors()});
    for (const auto& [name, tensor] : node.module->parameters) {
      if (tensor.defined()) choices.push_back({nn::dotted(node.path, name), {tensor}});
    }
  }
  for (const auto& name : *names) take(find_named(choices, "module or parameter", name).parameters);
  return selected;
}

// Reads (), a handle or (handle;selection), and notes where the parameters came from.
Tensors read_optimized_parameters(Call& call, View given, optim::Sources& sources) {
  if (given.is_nothing()) return {};
  const bool is_pair = given.is_general_list() && given.count() == 2 && call.object(given.child(0));
  const Object* object = call.object(is_pair ? given.child(0) : given);
  if (!object || std::holds_alternative<optim::OptimizerPointer>(*object)) {
    call.mismatch("parameters", "(), tensors, a module, a model or (one of those;selection)",
                  given);
  }
  if (const nn::ModulePointer module = module_of(*object)) {
    sources.add(module);
    return is_pair ? selected_parameters(call, *module, given.child(1))
                   : module->all_parameters().tensors();
  }
  const std::optional<Tensors> tensors =
      is_pair ? select(*object, given.child(1)) : tensors_of(*object);
  if (!tensors) {
    call.mismatch("the selection", "a vector's indices or a dictionary's keys", given.child(1));
  }
  std::vector<std::string> names;
  if (const auto* dictionary = std::get_if<TensorDictionary>(object)) {
    names = is_pair ? given.child(1).symbols().value_or(names) : dictionary->tensors.names();
  }
  names.resize(tensors->size());
  NamedTensors loose;
  for (size_t i = 0; i < names.size(); ++i) loose.add(names[i], (*tensors)[i]);
  sources.add(loose);
  return *tensors;
}

// Reads (group?;parameters;options..) into an optimizer.
void edit_optimizer(Call& call, Reader& arguments, optim::Optimizer& optimizer) {
  const size_t groups = optimizer.groups.size();
  const int64_t index = arguments.maybe<int64_t>().value_or(0);
  if (index < 0 || index > static_cast<int64_t>(groups)) {
    fail("there is no group ", index, ": the next new one is ", groups);
  }
  optim::Sources sources = optimizer.sources;
  Tensors parameters;
  if (!arguments.done()) {
    parameters = read_optimized_parameters(call, arguments.next("parameters"), sources);
  }
  const bool is_new = index == static_cast<int64_t>(groups);
  const args::Options& before = is_new ? optimizer.defaults() : optimizer.groups[index].options;
  const args::Signature& signature = optimizer.rule().signature;
  // Only at creation does one default follow from another option.
  args::Options options = groups == 0 ? signature.bind(arguments.rest(), call)
                                      : signature.update(before, arguments.rest(), call);
  optimizer.edit_group(index, std::move(options), parameters);
  optimizer.sources = std::move(sources);
}

Value define_or_read_optimizer(Call& call, View x) {
  Reader arguments(x, call);
  const View first = arguments.peek("the type");
  if (first.is_dictionary()) {
    arguments.next("the state");
    optim::Sources sources;
    read_optimized_parameters(call, arguments.next("the module"), sources);
    arguments.finish();
    return call.handle(load_optimizer(call, first, sources));
  }
  if (!call.object(first)) {
    const auto type = arguments.need<std::string>("the type");
    const optim::Rule& rule = find_named(optim::all_rules(), "optimizer", type);
    auto optimizer = std::make_shared<optim::Optimizer>(rule);
    edit_optimizer(call, arguments, *optimizer);
    return call.handle(std::move(optimizer));
  }
  const auto optimizer = need_optimizer(call, arguments.next("the optimizer"));
  if (arguments.done() && call.find<train::ModelPointer>(first)) return call.handle(optimizer);
  if (const auto all = read_all_options(arguments)) {
    return report_optimizer(*optimizer, {*all, false});
  }
  edit_optimizer(call, arguments, *optimizer);
  return k::null();
}

Value step_optimizer(Call& call, View x) {
  if (const auto* model = call.find<train::ModelPointer>(x)) (*model)->check();
  need_optimizer(call, x)->step();
  return k::null();
}

Value learning_rates(Call& call, View x) {
  Reader arguments(x, call);
  const auto optimizer = need_optimizer(call, arguments.next("the optimizer"));
  std::vector<double*> current;
  for (auto& group : optimizer->groups) {
    current.push_back(&optimizer->rule().learning_rate(group.options));
  }
  if (arguments.done()) {
    k::List rates;
    for (const double* rate : current) rates.add(k::number(*rate));
    return std::move(rates).collapsed();
  }
  const auto rates = arguments.need<std::vector<double>>("rates");
  arguments.finish();
  if (rates.size() != 1 && rates.size() != current.size()) {
    fail("got ", counted(rates.size(), "rate"), " for ", counted(current.size(), "group"));
  }
  for (const double rate : rates) {
    if (rate < 0 || std::isinf(rate)) fail("a rate must be finite and at least 0, got ", rate);
  }
  for (size_t i = 0; i < current.size(); ++i) *current[i] = rates[i % rates.size()];
  return k::null();
}

}  // namespace

void add_optimizer_functions(Functions& functions) {
  add(functions,
      {
          {"lr", "o | (o;rates)", "Reads or sets each group's learning rate.", learning_rates},
          {"opt",
           "type | (type;parameters;options..) | (state;module) | (o;group?;parameters;options..) "
           "| "
           "(o;alloptions?) | model",
           "Makes or reloads an optimizer, edits a group, or reports its definition.",
           define_or_read_optimizer},
          {"step", "o | model", "Updates the parameters from their gradients.", step_optimizer},
      });
}

}  // namespace kiln::api
