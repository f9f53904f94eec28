// Looking inside a model: `summary`, `importance`, `sensitivity`, and `clonemodel` to experiment
// on.
#include "api/inspection/workflow_options.h"
#include "api/tables/catalog.h"
#include "api/tables/metrics.h"
#include "api/training/arguments.h"
#include "compile/interface.h"
#include "nn/summary.h"
#include "plan/plan.h"
#include "score_api/predictions.h"
#include "score_api/q_table.h"
#include "train/copying.h"
#include "train/inspect/importance.h"
#include "train/inspect/sensitivity.h"

namespace kiln::api {
namespace {

std::vector<nn::LayerSummary> layers_of_plan(plan::Plan& plan) {
  std::vector<nn::LayerSummary> layers;
  for (const runtime::StepReport& step : plan.setup()->network->explain()) {
    layers.push_back({step.module, step.operation, step.size, step.parameters});
  }
  return layers;
}

// `size` is the shape of one input. A fitted model and an imported network know their own.
std::vector<nn::LayerSummary> layers_of(Call& call, View x,
                                        std::optional<std::vector<int64_t>> size) {
  const auto* plan = call.find<PlanPointer>(x);
  if (plan && size) fail("a plan has its own size");
  if (plan) {
    ObjectLock::switch_to(Access::none);  // as `save` does, before it waits for the plan
    return layers_of_plan(**plan);
  }
  const auto* model = call.find<train::ModelPointer>(x);
  const auto* bare = call.find<nn::ModulePointer>(x);
  if (!model && !bare) call.mismatch("the argument", "a module, a model or a plan", x);
  const nn::ModulePointer module = model ? (*model)->module : *bare;
  const data::EncodingPointer encoding = model ? (*model)->encoding : nullptr;
  return nn::summarise(*module, compile::example_inputs(*module, encoding.get(), std::move(size)));
}

Value summarise_layers(Call& call, View x) {
  Reader arguments(x, call);
  const View subject = arguments.next("the module");
  std::optional<std::vector<int64_t>> size;
  if (!arguments.done())
    size = args::read<std::vector<int64_t>>(arguments.next("size"), "size", call);
  arguments.finish();
  k::Table table({{"layer"}, {"kind"}, {"shape"}, {"parameters"}, {"trainable"}});
  for (const nn::LayerSummary& layer : layers_of(call, subject, std::move(size))) {
    table.add(k::symbol(layer.path)).add(k::symbol(layer.kind)).add(k::integers(layer.shape));
    table.add(k::integer(layer.parameters)).add(k::integer(layer.trainable));
  }
  return std::move(table).finish();
}

Value measure_importance(Call& call, View first) {
  const train::Model model = *model_to_evaluate(call, first);
  const QTable table(call, call.argument(1), "the second argument");
  const auto options =
      importance_signature().read<train::ImportanceOptions>(call.argument(2), call);
  k::Table result({{"column"}, {"importance"}, {"deviation"}});
  for (const auto& [column, mean, deviation] : train::importances(model, table, options)) {
    result.add(k::symbol(column)).add(k::number(mean)).add(k::number(deviation));
  }
  return std::move(result).finish();
}

Value measure_sensitivity(Call& call, View first) {
  const train::Model model = *model_to_evaluate(call, first);
  const QTable table(call, call.argument(1), "the second argument");
  const auto [columns, outputs, derivatives] = train::sensitivities(model, table);
  k::List tables;
  for (const Tensor& each : derivatives) {
    Value own = table_to_q(
        columns, {each.const_data_ptr<double>(), static_cast<size_t>(each.numel())}, table.rows());
    if (outputs.size() == 1) return own;
    tables.add(std::move(own));
  }
  return k::dictionary(k::symbols(outputs), std::move(tables).general());
}

Value clone_model(Call& call, View x) {
  return call.handle(std::make_shared<train::Model>(train::copy_of(*lone_model(call, x))));
}

}  // namespace

const args::Signature& importance_signature() {
  using args::option;
  using Options = train::ImportanceOptions;
  static const args::Signature signature = args::describe<Options>({
      option("metric", &Options::metric,
             "one of fit's; by default rmse, logloss or ic, as suits the model"),
      option("icby", &Options::icby, "columns over whose values ic and rankic are averaged"),
      option("maximize", &Options::maximize, "whether a higher figure is better"),
      option("columns", &Options::columns, "the features to shuffle; by default all"),
      option("repeats", &Options::repeats, "shuffles of each column").at_least(1).at_most(10'000),
      option("seed", &Options::seed, "chooses the shuffles"),
  });
  return signature;
}

void add_inspection_functions(Functions& functions) {
  add(functions,
      {
          {"summary", "module | (module;size) | model | plan",
           "A row for each layer, with the shape of its output and its count of parameters.",
           summarise_layers, Access::reads},
          {"importance", "[model;table;opts]",
           "How much worse the model does when each column is shuffled.", measure_importance,
           Access::reads, 3},
          {"sensitivity", "[model;table]",
           "The derivative of each row's prediction with respect to each of its numbers.",
           measure_sensitivity, Access::reads, 2},
          {"clonemodel", "model", "A deep copy, with its optimizer's state, encoding and history.",
           clone_model, Access::reads},
      });
}

}  // namespace kiln::api
