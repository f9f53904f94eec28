// `folds` and `walk`: splitting a table into folds, and walk-forward validation.
#include "api/inspection/workflow_options.h"
#include "api/tables/catalog.h"
#include "api/tables/collective.h"
#include "api/tables/folded_data.h"
#include "tensor/random_state.h"

namespace kiln::api {
namespace {

Value list_folds(Call& call, View first) {
  const FoldedData data(call, first,
                        data::folds_signature().read<data::FoldOptions>(call.argument(1), call));
  const Value rows = data.row_numbers();  // first, as it refuses too many at once
  return apply_q("{flip flip[x],flip y}", data.spans(), rows);
}

// The options of `fit` for a model that is trained from fold to fold. `fit` gets the folds' gap
// only if it validates, and gets the metrics only if it monitors them.
FitOptions options_for_each_fit(Call& call, OptionSet given) {
  for (const char* name : {"resume", "checkpoint"}) {
    if (given.find(name)) fail(name, " is for one fit, and walk makes one for each fold");
  }
  if (!given.find("validate")) given.remove("gap");
  if (!given.find("monitor")) given.remove("metrics");
  given.remove("seed");  // each fold has its own
  return {call, std::move(given)};
}

Value walk_in_world(Call& call, View first, train::World& world) {
  const auto* found = call.find<train::ModelPointer>(first);
  const train::ModelPointer model = found ? *found : nullptr;
  const std::optional<QFunction> function = args::Codec<QFunction>::read(first, call);
  if (!model && !function) call.mismatch("the first argument", "a function or a model", first);
  Signatures signatures = model ? fit_signatures() : Signatures();
  signatures.insert(signatures.end(), {&data::folds_signature(), &walk_signature()});
  const OptionSet given(call, call.argument(2), signatures);
  const auto options = given.read<WalkOptions>(walk_signature());
  const auto fold_options = given.read<data::FoldOptions>(data::folds_signature());
  if (model && fold_options.kfold) {
    fail("with kfold, a model would be tested on rows that it was trained on: give a function");
  }
  const FoldedData data(call, call.argument(1), fold_options);
  data.agree(world);

  const auto report = [&](int64_t fold, View test) {
    if (options.quiet || !world.is_root()) return;
    print_figures(text("fold ", fold + 1, "/", data.count()), k::Entries(test).at("figures"));
  };
  if (model && model->progress && model->progress->epochs() > 0) {
    TORCH_WARN("the model has been trained already. If that was on rows of the test spans, or on ",
               "later ones, the results flatter it");
  }
  const auto run_fold = [&](int64_t fold) {
    const tensor::SeedGuard draws(options.seed_for(fold), model ? model->device() : at::kCPU);
    Value training = data.training_data(fold);
    if (function) {
      const Value made =
          (*function)(std::move(k::List().add(std::move(training))), text("fold ", fold));
      return data.test(model_from(made), fold, options);
    }
    fit_with_options(model, training, options_for_each_fit(call, given), world);
    return data.test(train::Model(*model), fold, options);
  };
  // When one model is trained on fold after fold, the ranks split its batches instead of the folds.
  train::World alone;
  const Value tests = shared_results(model ? alone : world, data.count(), run_fold, report);
  const Value folds =
      apply_q("{flip flip[x],@[flip y@\\:`figures;`rows;\"j\"$]}", data.spans(), tests);
  k::Dictionary result;
  result.add("predictions", data.all_predictions(tests)).add("folds", Value::retain(folds));
  return std::move(result).finish();
}

Value walk_forward(Call& call, View first) {
  return on_all_ranks("walk",
                      [&](train::World& world) { return walk_in_world(call, first, world); });
}

}  // namespace

const args::Signature& walk_signature() {
  using args::option;
  static const args::Signature signature = args::describe<WalkOptions>({
      option("metrics", &WalkOptions::metrics, "as in fit; by default those that suit the model"),
      option("icby", &WalkOptions::icby, "columns over whose values ic and rankic are averaged"),
      option("seed", &WalkOptions::seed, "makes each fold's random numbers repeat"),
      option("quiet", &WalkOptions::quiet, "print nothing of its own"),
  });
  return signature;
}

void add_walk_functions(Functions& functions) {
  add(functions,
      {
          {"folds", "[table;opts] | [(function;keys);opts]",
           "Divides rows into folds to train and to test on, in the order of time.", list_folds,
           Access::reads, 2},
          {"walk", "[function or model;table;opts] | [function or model;(function;keys);opts]",
           "Trains on each fold, and gives the predictions and metrics of its test rows.",
           walk_forward, Access::changes, 3},
      });
}

}  // namespace kiln::api
