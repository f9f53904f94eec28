#include "io/checkpoint/object_records.h"

#include "base/overloaded.h"
#include "io/checkpoint/fit_records.h"
#include "io/checkpoint/random_records.h"
#include "optim/saved_state.h"

namespace kiln::io {
namespace {

// Under the names of PyTorch's state_dict, which lists a shared tensor under each of its names.
size_t record_published_module(nn::Module& module, TensorRecorder& tensors,
                               ModuleRecorder& modules) {
  for (const auto which : {&nn::Module::parameters, &nn::Module::buffers}) {
    for (const auto& [name, tensor] : module.collect(which, /*aliases=*/true)) {
      tensors.publish(name, tensor);
    }
  }
  return modules.add("", module);
}

Json record_optimizer(const optim::Optimizer& optimizer, TensorRecorder& tensors,
                      ModuleRecorder& modules) {
  const optim::Rule& rule = optimizer.rule();
  Json record{{"kind", rule.name},
              {"defaults", record_options(rule.signature, optimizer.defaults())},
              {"source", nullptr},
              {"groups", Json::array()}};
  if (const auto source = optimizer.source()) record["source"] = modules.add("source", *source);
  size_t count = 0;
  for (const optim::Group& group : optimizer.groups) {
    Json parameters = Json::array();
    for (const auto& [tensor, state] : group.parameters) {
      const std::string key_prefix = text("optimizer.", count++);
      parameters.push_back(
          {{"tensor", tensors.add(key_prefix, tensor)}, {"state", tensors.add(key_prefix, state)}});
    }
    record["groups"].push_back({{"options", record_options(rule.signature, group.options)},
                                {"parameters", std::move(parameters)}});
  }
  return record;
}

void load_parameter_state(const optim::Rule& rule, optim::Group& group, size_t position,
                          const NamedTensors& loaded) {
  NamedTensors state = rule.fresh_state();
  for (const auto& [name, value] : loaded) {
    find_named(rule.slots, "buffer", name);
    if (value.defined() && (value.is_sparse() || value.requires_grad())) {
      fail(name, " must be dense, and have no gradient");
    }
    state.set(name, value);
  }
  if (std::ranges::none_of(state.tensors(), &Tensor::defined)) return;
  optim::Parameter& parameter = group.parameters[position];
  if (rule.minimize ? position > 0 : parameter.tensor.is_sparse()) {
    fail(rule.name, " keeps no state for this parameter");
  }
  parameter.state = optim::restored_state(rule, group, parameter.tensor, std::move(state));
}

optim::OptimizerPointer load_optimizer_record(const Json& record, TensorLoader& tensors,
                                              const LoadedModules& modules) {
  const optim::Rule& rule =
      find_named(optim::all_rules(), "optimizer", symbol_from_json(member_of(record, "kind")));
  auto optimizer = std::make_shared<optim::Optimizer>(rule);
  const Json& source = member_of(record, "source");
  if (!source.is_null()) optimizer->sources.add(modules.module(source));
  // The options that the first group is made with become the defaults.
  optimizer->edit_group(0, load_options(rule.signature, member_of(record, "defaults")), {});

  const std::vector<Json>& groups = items_of(member_of(record, "groups"));
  for (size_t i = 0; i < groups.size(); ++i) {
    const std::vector<Json>& parameters = items_of(member_of(groups[i], "parameters"));
    Tensors held;
    held.reserve(parameters.size());
    for (const Json& each : parameters) held.push_back(tensors.get(member_of(each, "tensor")));
    optimizer->edit_group(i, load_options(rule.signature, member_of(groups[i], "options")), held);
    for (size_t j = 0; j < parameters.size(); ++j) {
      try {
        load_parameter_state(rule, optimizer->groups[i], j,
                             tensors.get_named(member_of(parameters[j], "state")));
      } catch (const Error& error) {
        fail("in the state of ", excerpt(parameters[j]["tensor"]), ", ", error.what());
      }
    }
  }
  return optimizer;
}

Json record_phase(const train::Phase& phase) {
  Json record{{"options", record_options(phase.signature(), phase.settings)}};
  if (phase.generator && phase.generator->device().is_cpu()) {
    record["random"] = record_random_state(phase.generator->get_state());
  }
  return record;
}

void load_phase_record(const Json& record, train::Phase& phase) {
  phase.configure(std::any_cast<train::Settings>(
      load_options(phase.signature(), member_of(record, "options"))));
  if (record.contains("random")) {
    phase.generator = load_generator(text_from_json(record["random"]));
  }
}

Json record_model(const train::Model& model, TensorRecorder& tensors, ModuleRecorder& modules) {
  Json record;
  // First, so that its tensors get their public names.
  record["module"] = record_published_module(*model.module, tensors, modules);
  record["loss"] = modules.add("loss", *model.loss.module);
  record["optimizer"] = record_optimizer(*model.optimizer, tensors, modules);
  record["train"] = record_phase(model.train);
  record["test"] = record_phase(model.test);
  record["fit"] = record_fit(model, tensors);
  return record;
}

train::ModelPointer load_model_record(const Json& record, TensorLoader& tensors,
                                      const LoadedModules& modules) {
  auto model = std::make_shared<train::Model>();
  model->module = modules.module(member_of(record, "module"));
  model->loss = modules.loss(member_of(record, "loss"));
  model->optimizer = load_optimizer_record(member_of(record, "optimizer"), tensors, modules);
  load_phase_record(member_of(record, "train"), model->train);
  load_phase_record(member_of(record, "test"), model->test);
  load_fit_record(member_of(record, "fit"), tensors, *model);
  return model;
}

TensorDictionary load_dictionary_record(const Json& record, TensorLoader& tensors) {
  std::string role = symbol_from_json(member_of(record, "role"));
  const std::vector<std::string> roles{"tensor", "parameter", "buffer"};
  if (std::ranges::count(roles, role) == 0) fail_unknown("role", role, roles);
  return {tensors.get_named(member_of(record, "tensors")), std::move(role)};
}

}  // namespace

Json record_object(const Saved& object, TensorRecorder& tensors, ModuleRecorder& modules) {
  const Overloaded record{
      [&](const Tensor& tensor) { return tensors.publish("tensor", tensor); },
      [&](const Tensors& vector) {
        Json keys = Json::array();
        for (const Tensor& each : vector) keys.push_back(tensors.publish(text(keys.size()), each));
        return keys;
      },
      [&](const TensorDictionary& dictionary) {
        for (const auto& [name, tensor] : dictionary.tensors) tensors.publish(name, tensor);
        return Json{{"role", dictionary.role}, {"tensors", tensors.add("", dictionary.tensors)}};
      },
      [&](const nn::ModulePointer& module) {
        return Json(record_published_module(*module, tensors, modules));
      },
      [&](const nn::Loss& loss) {
        return Json(record_published_module(*loss.module, tensors, modules));
      },
      [&](const optim::OptimizerPointer& optimizer) {
        return record_optimizer(*optimizer, tensors, modules);
      },
      [&](const train::ModelPointer& model) { return record_model(*model, tensors, modules); }};
  return {{"class", saved_class(object)}, {"value", std::visit(record, object)}};
}

Saved load_object_record(const Json& record, TensorLoader& tensors, const LoadedModules& modules) {
  const Json& name = member_of(record, "class");
  const Json& value = member_of(record, "value");
  if (name == "tensor") return tensors.get(value);
  if (name == "dictionary") return load_dictionary_record(value, tensors);
  if (name == "module") return modules.module(value);
  if (name == "loss") return modules.loss(value);
  if (name == "optimizer") return load_optimizer_record(value, tensors, modules);
  if (name == "model") return load_model_record(value, tensors, modules);
  if (name != "vector") fail("there is no class ", excerpt(name));
  Tensors vector;
  vector.reserve(value.size());
  for (const Json& key : items_of(value)) vector.push_back(tensors.get(key));
  return vector;
}

}  // namespace kiln::io
