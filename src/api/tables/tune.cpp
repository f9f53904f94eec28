// `tune`: a search over hyperparameters, scored on folds.
#include "api/inspection/workflow_options.h"
#include "api/tables/catalog.h"
#include "api/tables/collective.h"
#include "api/tables/folded_data.h"
#include "tensor/random_state.h"
#include "train/inspect/search.h"

namespace kiln::api {
namespace {

// A dictionary of the caller's, which lasts as long as the call.
struct Grid {
  kdb::K dictionary = nullptr;
};

struct TuneOptions {
  Grid grid;
  std::optional<int64_t> draws;
  std::optional<bool> maximize;
};

}  // namespace
}  // namespace kiln::api

template <>
struct kiln::args::Codec<kiln::api::Grid> {
  static std::string expected() { return "a dictionary of lists"; }
  static std::optional<api::Grid> read(View value, Objects&) {
    const bool fits = value.is_dictionary() && k::Entries::fits(value) && value.keys().count() > 0;
    return fits ? std::optional(api::Grid{value.raw()}) : std::nullopt;
  }
  static Value write(const api::Grid&) { return k::null(); }
};

namespace kiln::api {
namespace {

// One option of the grid.
struct Axis {
  std::string name;
  k::Items choices;
  std::optional<QFunction> draw;
};

// A general list of dictionaries.
Value trials_of(Call& call, const TuneOptions& options, const std::vector<std::string>& metrics) {
  if (!options.grid.dictionary) fail("the option grid is needed: the values to try, by name");
  const k::Entries entries{View(options.grid.dictionary)};
  std::vector<Axis> axes;
  std::vector<train::SearchAxis> sizes;
  for (const auto& [name, values] : entries) {
    const Axis& axis =
        axes.emplace_back(name, k::Items(values), args::Codec<QFunction>::read(values, call));
    if (axis.choices.empty()) fail("grid has no value for `", name);
    sizes.push_back({static_cast<int64_t>(axis.choices.size()), axis.draw.has_value()});
    const bool is_metric = name != "loss" && (train::is_built_in_figure(name) ||
                                              std::ranges::count(metrics, name) > 0);
    if (name == "trial" || name == "deviation" || is_metric) {
      fail("grid has `", name, ", which is also a column of the result");
    }
  }
  k::List trials;
  for (const std::vector<int64_t>& choices : train::choices_of_trials(sizes, options.draws)) {
    k::Dictionary trial;
    for (size_t i = 0; i < axes.size(); ++i) {
      const Axis& axis = axes[i];
      trial.add(axis.name, axis.draw ? (*axis.draw)(std::move(k::List().add(k::null())),
                                                    "the draw of " + axis.name)
                                     : Value::retain(axis.choices[choices[i]]));
    }
    trials.add(std::move(trial).finish());
  }
  return std::move(trials).general();
}

// The first figure of a fold is its count of rows, and the others are its metrics.
Value table_of_trials(View options, View figures, int64_t folds, std::optional<bool> maximize) {
  std::vector<std::string> names =
      figures.child(0).keys().symbols().value_or(std::vector<std::string>());
  names.erase(names.begin());
  if (names.empty())
    fail("the model's outputs are not estimates, so this needs a function in metrics");
  std::vector<train::Trial> trials;
  for (int64_t task = 0; task < figures.count(); ++task) {
    if (task % folds == 0)
      trials.push_back({task / folds, std::vector<data::Moments>(names.size())});
    const k::Entries own(figures.child(task));
    for (size_t i = 0; i < names.size(); ++i) {
      const std::optional<View> found = own.find(names[i]);
      if (found) trials.back().add(i, found->number().value_or(NAN));
    }
  }
  train::rank_trials(trials, train::minimising_sign(names[0], maximize, "to rank by"));
  std::vector<Value> rows;
  for (const train::Trial& trial : trials) {
    k::Dictionary row;
    row.add("trial", k::integer(trial.number));
    for (const auto& [name, value] : k::Entries(options.child(trial.number))) {
      row.add(name, Value::retain(value));
    }
    for (size_t i = 0; i < names.size(); ++i) {
      row.add(names[i], k::number(trial.metrics[i].count > 0 ? trial.metrics[i].mean : NAN));
    }
    row.add("deviation", k::number(trial.metrics[0].deviation()));
    rows.push_back(std::move(row).finish());
  }
  return k::table_of(rows);
}

Value tune_in_world(Call& call, View first, train::World& world) {
  const auto function = args::read<QFunction>(first, "the first argument", call);
  const OptionSet given(call, call.argument(2),
                        {&data::folds_signature(), &walk_signature(), &tune_signature()});
  const auto walk = given.read<WalkOptions>(walk_signature());
  const auto options = given.read<TuneOptions>(tune_signature());
  // A missing `maximize` is reported before anything is trained.
  const std::vector<std::string> metrics = walk.metrics.all_names();
  if (!metrics.empty()) train::minimising_sign(metrics.front(), options.maximize, "to rank by");
  const FoldedData data(call, call.argument(1),
                        given.read<data::FoldOptions>(data::folds_signature()));
  data.agree(world);
  const tensor::SeedGuard draws(walk.seed);
  const Value trials = broadcast_value(world, trials_of(call, options, metrics));
  const int64_t folds = data.count();

  const auto run_fold = [&](int64_t task) {
    const int64_t trial = task / folds, fold = task % folds;
    const tensor::SeedGuard own(walk.seed_for(fold));
    k::List arguments;
    arguments.add(data.training_data(fold)).add(Value::retain(trials.view().child(trial)));
    const Value made = function(std::move(arguments), text("trial ", trial, ", fold ", fold));
    const Value test = data.test(model_from(made), fold, walk);
    return Value::retain(k::Entries(test).at("figures"));
  };
  const auto report = [&](int64_t task, View figures) {
    if (walk.quiet || !world.is_root()) return;
    print_figures(text("trial ", task / folds + 1, "/", trials.view().count(), "  fold ",
                       task % folds + 1, "/", folds),
                  figures);
  };
  const Value figures = shared_results(world, trials.view().count() * folds, run_fold, report);
  return table_of_trials(trials, figures, folds, options.maximize);
}

Value tune_options(Call& call, View first) {
  return on_all_ranks("tune",
                      [&](train::World& world) { return tune_in_world(call, first, world); });
}

}  // namespace

const args::Signature& tune_signature() {
  using args::option;
  static const args::Signature signature = args::describe<TuneOptions>({
      option("grid", &TuneOptions::grid,
             "the values to try, by name; with draws, one may be a function that gives one"),
      option("draws", &TuneOptions::draws, "try so many combinations at random, and not all")
          .at_least(1)
          .at_most(train::most_trials),
      option("maximize", &TuneOptions::maximize,
             "whether a higher figure of the first metric is better"),
  });
  return signature;
}

void add_tune_functions(Functions& functions) {
  add(functions, {{"tune", "[function;table;opts] | [function;(function;keys);opts]",
                   "Walks forward with each combination of options, and gives them best first.",
                   tune_options, Access::changes, 3}});
}

}  // namespace kiln::api
