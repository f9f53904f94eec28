#include "train/fit/settings.h"

#include "train/fit/scores.h"

namespace kiln::train {

void FitSettings::finish() const {
  for (const std::string& metric : metrics) {
    if (std::ranges::count(metrics, metric) > 1) fail("the metric `", metric, " is listed twice");
  }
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
      option("validate", &Fit::validate, "a table, or the last fraction of the rows or keys")
          .at_least(0)
          .below(1),
      option("gap", &Fit::gap, "rows of each group, or time, left out before the split")
          .at_least(0),
      option("metrics", &Fit::metrics, "what to measure beside the loss").one_of(score_names()),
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
  return fields;
}

const args::Signature& fit_signature() {
  static const args::Signature signature = args::describe<FitSettings>(fit_fields());
  return signature;
}

}  // namespace kiln::train
