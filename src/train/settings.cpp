#include "train/settings.h"

#include "train/metrics.h"

namespace kiln::train {
namespace {

args::Signature settings_signature(bool training) {
  using args::option;
  std::vector<args::Field> fields;
  const auto add = [&](args::Field field) { fields.push_back(std::move(field)); };
  add(option("batchsize", &Settings::batchsize, "rows in a batch").at_least(1));
  add(option("task", &Settings::task, "which of the tasks this is, from 0").at_least(0));
  add(option("tasks", &Settings::tasks, "processes that take the batches in turn").at_least(1));
  add(option("droplast", &Settings::droplast, "leave out a short last batch"));
  add(option("hidden", &Settings::hidden, "give each batch the state that the one before left"));
  if (training) {
    add(option("shuffle", &Settings::shuffle, "reorder the rows before each pass"));
    add(option("shufflecuda", &Settings::shufflecuda,
               "several tasks draw their order on the data's device"));
    add(option("shuffleseed", &Settings::shuffleseed,
               "seed of the order that several tasks share"));
    add(option("sync", &Settings::sync, "wait for the GPU after each backward pass"));
    add(option("clipgroup", &Settings::clipgroup,
               "apply clipnorm to each group of parameters apart"));
    add(option("clipnorm", &Settings::clipnorm, "greatest norm of the gradients, and its order (2)")
            .at_least(0)
            .shown_when_set());
    add(option("clipvalue", &Settings::clipvalue, "greatest magnitude of each gradient")
            .at_least(0)
            .shown_when_set());
  }
  add(option("tensor", &Settings::tensor, "return metrics as handles"));
  add(option("dictionary", &Settings::dictionary, "return metrics by name"));
  add(option("metrics", &Settings::metrics, "what a pass returns").one_of(metric_names()));
  if (training) add_step_fields<Settings>(fields);
  return args::describe<Settings>(std::move(fields));
}

}  // namespace

void Settings::finish() {
  if (clipnorm) {
    if (clipnorm->size() == 1) clipnorm->push_back(2);
    if (clipnorm->size() != 2 || clipnorm->back() == 0) {
      fail("clipnorm must be a limit, or a limit and an order above 0");
    }
  }
  for (const std::string& metric : metrics) {
    if (std::ranges::count(metrics, metric) > 1) fail("the metric `", metric, " is listed twice");
  }
}

const args::Signature& training_signature() {
  static const args::Signature signature = settings_signature(true);
  return signature;
}

const args::Signature& testing_signature() {
  static const args::Signature signature = settings_signature(false);
  return signature;
}

}  // namespace kiln::train
