#include "train/fit/settings.h"

#include "train/fit/table_metrics.h"

namespace kiln::train {

void FitSettings::finish() const {
  for (const std::string& metric : metrics) {
    if (std::ranges::count(metrics, metric) > 1) fail("the metric `", metric, " is listed twice");
  }
  if (batchsize && !batchby.empty()) {
    fail("batchby makes the batches, so batchsize has no part: for larger steps, use accumulate");
  }
  if (budget_seconds() == 0) fail("budget must be above 0");
}

std::optional<args::Instant> FitSettings::validation_start() const {
  const auto* start = validate ? std::get_if<args::Instant>(&*validate) : nullptr;
  return start ? std::optional(*start) : std::nullopt;
}

data::Holdout FitSettings::holdout(data::TablePointer table) const {
  const auto* fraction = validate ? std::get_if<double>(&*validate) : nullptr;
  return {fraction ? *fraction : 0, split, validation_start(), std::move(table), gap};
}

double FitSettings::unseen_probability() const {
  constexpr double usual = 0.05;
  const auto* given = std::get_if<double>(&unseen);
  return given ? *given : std::get<bool>(unseen) * usual;
}

std::optional<double> FitSettings::budget_seconds() const {
  if (!budget) return std::nullopt;
  const auto* seconds = std::get_if<double>(&*budget);
  return seconds ? *seconds : std::chrono::duration<double>(std::get<1>(*budget)).count();
}

static std::vector<args::Field> fit_fields() {
  using args::option;
  using Fit = FitSettings;
  std::vector<args::Field> fields{
      option("epochs", &Fit::epochs, "passes over the data; 0 only learns the encoding")
          .at_least(0)
          .at_most(1e9),
      option("batchsize", &Fit::batchsize, "rows in a batch; by default that of `train`, 32")
          .at_least(1),
      option("shuffle", &Fit::shuffle, "reorder the rows and chunks in each epoch"),
      option("validate", &Fit::validate,
             "a table, the last fraction of the rows or keys, or the time to start from")
          .at_least(0)
          .below(1),
      option("gap", &Fit::gap, "rows of each group, or time, left out before the split")
          .at_least(0),
      option("metrics", &Fit::metrics,
             "what to measure beside the loss; a dictionary may add {[prediction;target] ..}")
          .one_of(score_names()),
      option("monitor", &Fit::monitor,
             "what patience and plateau watch; by default valloss, or else loss"),
      option("patience", &Fit::patience,
             "stop after so many epochs with no gain, and end with the best weights")
          .at_least(1),
      option("tolerance", &Fit::tolerance, "a gain must be larger than this").at_least(0),
      option("schedule", &Fit::schedule, "how the learning rate moves")
          .one_of({"constant", "step", "cosine", "onecycle", "plateau"}),
      option("warmup", &Fit::warmup, "epochs over which the rate first rises")
          .at_least(0)
          .at_most(1e9),
      option("period", &Fit::period, "epochs between steps, or with no gain before a plateau's cut")
          .at_least(1),
      option("factor", &Fit::factor, "what a step or a cut multiplies the rate by")
          .above(0)
          .at_most(1),
  };
  add_step_fields<Fit>(fields);
  fields.insert(
      fields.end(),
      {option("split", &Fit::split, "which rows a fraction in validate takes")
           .one_of({"last", "random", "eachgroup"}),
       option("batchby", &Fit::batchby, "columns whose values make a batch, such as the time"),
       option("icby", &Fit::icby, "columns over whose values ic and rankic are averaged"),
       option("maximize", &Fit::maximize, "whether a higher monitored figure is a gain"),
       option("unseen", &Fit::unseen,
              "train the slot for unseen categories, on this share of the rows; 1b is 0.05")
           .at_least(0)
           .below(1),
       option("budget", &Fit::budget, "the most time to train for, as a timespan or in seconds")
           .at_least(0)});
  return fields;
}

const args::Signature& fit_signature() {
  static const args::Signature signature = args::describe<FitSettings>(fit_fields());
  return signature;
}

}  // namespace kiln::train
