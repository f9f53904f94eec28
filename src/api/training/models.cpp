// Putting a model together, and training and testing it.
#include "api/inspection/report.h"
#include "api/settings.h"
#include "api/training/arguments.h"
#include "api/training/catalog.h"
#include "api/training/options.h"
#include "train/distributed/agreement.h"

namespace kiln::api {
namespace {

template <class Part>
bool take_part(Call& call, View handle, Part& part, std::vector<size_t>& classes) {
  const Part* found = call.find<Part>(handle);
  if (!found) return false;
  const Object& object = *call.object(handle);
  if (std::ranges::count(classes, object.index()) > 0) {
    fail("a model has one ", class_name(object), ", and two were given");
  }
  classes.push_back(object.index());
  part = *found;
  call.take_over(handle);
  return true;
}

train::Model with_parts(Call& call, train::Model model, Views parts) {
  std::vector<size_t> classes;
  for (const View part : parts) {
    if (!take_part(call, part, model.module, classes) &&
        !take_part(call, part, model.loss, classes) &&
        !take_part(call, part, model.optimizer, classes)) {
      call.mismatch("each part", "a module, a loss or an optimizer", part);
    }
  }
  if (!model.module || !model.loss.module || !model.optimizer) {
    throw UsageError("a module, a loss and an optimizer are all needed");
  }
  return model;
}

Value define_or_read_model(Call& call, View x) {
  Reader arguments(x, call);
  const auto* existing = call.find<train::ModelPointer>(arguments.peek("the module"));
  if (!existing) {
    auto model = std::make_shared<train::Model>(with_parts(call, {}, arguments.rest()));
    model->check();
    return call.handle(std::move(model));
  }
  arguments.next("the model");
  if (const auto all = read_all_options(arguments)) return report_model(**existing, {*all, false});
  // Parts may be replaced one at a time, so whether they belong together is checked on training.
  **existing = with_parts(call, **existing, arguments.rest());
  return k::null();
}

template <train::PhaseOf which>
Value configure_phase(Call& call, View x) {
  Reader arguments(x, call);
  train::Phase& phase = (*next_model(call, arguments)).*which;
  if (const auto all = read_all_options(arguments)) return report_phase_options(phase, *all);
  const View second = arguments.peek("the options");
  if (second.is_dictionary() || std::abs(second.type()) == k::type::symbol) {
    return access_phase_options(call, phase, arguments);
  }
  phase.data = read_dataset(call, arguments);
  return k::integer(phase.batch_count());
}

Value deliver_metrics(Call& call, const train::Settings& settings, const NamedTensors& metrics) {
  if (settings.dictionary) {
    return settings.tensor ? call.handle(TensorDictionary{metrics}) : tensor::to_q(metrics);
  }
  if (metrics.size() == 1)
    return settings.tensor ? call.handle(metrics[0]) : tensor::to_q(metrics[0]);
  return settings.tensor ? call.handle(metrics.tensors()) : tensor::to_q(metrics.tensors());
}

Value run_in_world(Call& call, View x, train::PhaseOf which, train::World& world) {
  Reader arguments(x, call);
  const train::ModelPointer model = next_model(call, arguments);
  std::optional<data::Dataset> data;
  if (!arguments.done()) data = read_dataset(call, arguments);
  const train::Settings settings = ((*model).*which).settings;
  train::agree_on_model(world, *model);
  Value metrics =
      deliver_metrics(call, settings, train::run_pass(*model, which, std::move(data), world));
  world.barrier("the end of run");
  return metrics;
}

template <train::PhaseOf which>
Value run_phase(Call& call, View x) {
  // Testing involves no other rank.
  const train::WorldPointer world =
      which == &train::Model::train ? train::World::current() : std::make_shared<train::World>();
  Value metrics = k::null();
  world->run_collectively([&] { metrics = run_in_world(call, x, which, *world); });
  return metrics;
}

}  // namespace

void add_model_functions(Functions& functions) {
  const char* option_forms =
      "(model;alloptions?) | (model;names) | (model;names;values) | (model;dictionary) | "
      "(model;inputs;targets?)";
  const char* run_forms = "model | (model;inputs;targets?)";
  add(functions,
      {
          {"model", "(module;loss;optimizer) | (model;parts..) | (model;alloptions?)",
           "Makes a model, replaces its parts, or reports its definition.", define_or_read_model},
          {"train", option_forms, "Reads or sets the training options, or sets the training data.",
           configure_phase<&train::Model::train>},
          {"test", option_forms, "Reads or sets the test options, or sets the test data.",
           configure_phase<&train::Model::test>},
          {"run", run_forms, "Trains for one pass over the data, and returns the metrics.",
           run_phase<&train::Model::train>},
          {"testrun", run_forms, "Evaluates one pass over the test data, and returns the metrics.",
           run_phase<&train::Model::test>},
      });
}

}  // namespace kiln::api
