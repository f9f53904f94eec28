#include "io/checkpoint/fit_records.h"

#include "io/checkpoint/encoding_records.h"
#include "io/checkpoint/option_records.h"
#include "train/fit/resume.h"

namespace kiln::io {
namespace {

// JSON has no unsigned long that every reader agrees on.
Json fingerprint_to_json(uint64_t fingerprint) { return static_cast<int64_t>(fingerprint); }
uint64_t fingerprint_from_json(const Json& value) { return integer_from_json(value); }

Json record_fingerprints(const train::Fingerprints& known) {
  const auto if_any = [](std::optional<uint64_t> fingerprint) {
    return fingerprint ? fingerprint_to_json(*fingerprint) : Json();
  };
  return {{"weights", fingerprint_to_json(known.weights)},
          {"tuning", record_each(known.tuning, fingerprint_to_json)},
          {"giventuning", record_each(known.given_tuning, fingerprint_to_json)},
          {"training", if_any(known.training_rows)},
          {"validation", if_any(known.validation_rows)},
          {"loss", if_any(known.loss)}};
}

train::Fingerprints load_fingerprints(const Json& record) {
  const auto if_any = [&](const char* key) {
    const Json& value = member_of(record, key);
    return value.is_null() ? std::nullopt : std::optional(fingerprint_from_json(value));
  };
  return {.weights = fingerprint_from_json(member_of(record, "weights")),
          .tuning = load_each(record, "tuning", fingerprint_from_json),
          .given_tuning = load_each(record, "giventuning", fingerprint_from_json),
          .training_rows = if_any("training"),
          .validation_rows = if_any("validation"),
          .loss = if_any("loss")};
}

Json record_resumption(const train::Progress& progress) {
  return {{"bestepoch", progress.best_epoch},
          {"waitssince", progress.waits_since},
          {"restarts", progress.restarts},
          {"withinepoch", progress.is_within_epoch},
          {"fingerprints", record_fingerprints(progress.fingerprints)}};
}

void load_resumption(const Json& record, train::Progress& progress) {
  const auto epoch = [&](const char* key) {
    const int64_t number = integer_from_json(member_of(record, key));
    if (number < 0 || number > progress.epochs()) fail("its ", key, " is not in its history");
    return number;
  };
  progress.best_epoch = epoch("bestepoch");
  progress.waits_since = epoch("waitssince");
  progress.restarts = integers_from_json(member_of(record, "restarts"));
  progress.is_within_epoch = boolean_from_json(member_of(record, "withinepoch"));
  progress.fingerprints = load_fingerprints(member_of(record, "fingerprints"));
}

Json record_progress(const train::Progress& progress, TensorRecorder& tensors) {
  const Tensor history =
      at::empty({std::ssize(progress.history), std::ssize(progress.columns)}, at::kDouble);
  double* figures = history.mutable_data_ptr<double>();
  for (const auto& row : progress.history) figures = std::ranges::copy(row, figures).out;
  if (progress.settings.validation_start()) tensors.need_version(2);
  return {{"options", record_later_options_if_set(train::fit_signature(), progress.settings,
                                                  "split", tensors)},
          {"ownloss", progress.has_custom_loss},
          {"columns", progress.columns},
          {"history", tensors.add("fit.history", history)},
          {"best", tensors.add("fit.best", progress.best)},
          {"latest", tensors.add("fit.latest", progress.latest)},
          {"random", tensors.add("fit.random", progress.random)},
          {"cudarandom", tensors.add("fit.cudarandom", progress.cuda_random)},
          {"resume", record_resumption(progress)}};
}

train::Progress load_progress(const Json& record, TensorLoader& tensors,
                              const train::Model& model) {
  train::Progress progress{.settings = std::any_cast<train::FitSettings>(
                               load_options(train::fit_signature(), member_of(record, "options"))),
                           .has_custom_loss = boolean_from_json(member_of(record, "ownloss")),
                           .columns = load_each(record, "columns", symbol_from_json),
                           .best = tensors.get_named(member_of(record, "best")),
                           .latest = tensors.get_named(member_of(record, "latest")),
                           .random = tensors.get(member_of(record, "random"))};
  if (record.contains("cudarandom")) progress.cuda_random = tensors.get(record["cudarandom"]);
  const Tensor history = tensors.get(member_of(record, "history"));
  if (!history.defined() || history.is_sparse() || history.scalar_type() != at::kDouble ||
      history.dim() != 2 || history.size(1) != std::ssize(progress.columns) ||
      progress.columns.empty()) {
    fail("the history does not fit its columns");
  }
  const Tensor dense = history.contiguous();
  for (int64_t epoch = 0; epoch < dense.size(0); ++epoch) {
    const double* row = dense.const_data_ptr<double>() + epoch * dense.size(1);
    progress.history.emplace_back(row, row + dense.size(1));
  }
  if (record.contains("resume")) {
    load_resumption(record["resume"], progress);
  } else {
    train::complete_older_progress(progress, model);
  }
  return progress;
}

}  // namespace

Json record_fit(const train::Model& model, TensorRecorder& tensors) {
  if (!model.encoding) return nullptr;
  return {{"encoding", record_encoding(*model.encoding, tensors)},
          {"progress", record_progress(*model.progress, tensors)}};
}

void load_fit_record(const Json& record, TensorLoader& tensors, train::Model& model) {
  if (record.is_null()) return;
  model.encoding =
      std::make_shared<data::Encoding>(load_encoding(member_of(record, "encoding"), tensors));
  model.progress = std::make_shared<train::Progress>(
      load_progress(member_of(record, "progress"), tensors, model));
}

}  // namespace kiln::io
