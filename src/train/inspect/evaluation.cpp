#include "train/inspect/evaluation.h"

#include "nn/kind.h"
#include "train/fit/objective.h"
#include "train/fit/predict.h"
#include "train/fit/progress.h"

namespace kiln::train {
namespace {

data::Targets targets_in(const data::Encoding& encoding, const data::Table& table) {
  const data::Split split(table, {.weight = encoding.roles.weight}, data::Use::validation);
  return {encoding, table, split, at::kDouble};
}

}  // namespace

std::vector<std::string> usual_metrics(const Model& model) {
  const data::Encoding& encoding = *encoding_of(model);
  if (encoding.is_binary() || encoding.output == data::Output::class_scores) {
    return {"logloss", "accuracy"};
  }
  if (encoding.output == data::Output::free &&
      (encoding.has_only_classes() || encoding.output_width() != encoding.target_width())) {
    return {};
  }
  // Outputs such as trading positions do not estimate the targets, so rmse would mean nothing.
  const bool is_unscaled = encoding.targets.front().method == data::Method::raw;
  if (model.progress->has_custom_loss ? is_unscaled : model.loss.module->kind().compares_rows) {
    return {"ic", "rankic"};
  }
  return {"rmse", "ic", "rankic"};
}

Evaluation::Evaluation(const Model& model, const data::Table& table,
                       const std::vector<std::string>& icby)
    : model_(model),
      inputs_(encoded_inputs(model, table)),
      targets_(targets_in(*model.encoding, table)),
      period_keys_(data::keys_of(table, icby)) {}

Tensor Evaluation::predict(const data::Inputs& inputs, data::Rows rows, Scores& scores) const {
  return predict_rows(model_, inputs, rows, false, [&](data::Rows batch, const Tensor& outputs) {
    std::vector<int32_t> known, places;
    for (int32_t place = 0; place < std::ssize(batch); ++place) {
      if (!targets_.is_known(batch[place])) continue;
      known.push_back(batch[place]);
      places.push_back(place);
    }
    if (known.empty()) return;
    scores.add(
        data::picked_rows(outputs.cpu(), places),
        {targets_.values(known), targets_.weights(known), data::picked_rows(period_keys_, known)});
  });
}

}  // namespace kiln::train
