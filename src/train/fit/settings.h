// The options of `fit` that shape the training itself. A checkpoint keeps them.
#pragma once

#include "args/signature.h"
#include "data/source.h"
#include "train/settings.h"

namespace kiln::train {

struct FitSettings {
  int64_t epochs = 10;
  std::optional<int64_t> batchsize;
  bool shuffle = true;
  std::optional<std::variant<double, args::Instant>> validate;
  data::Gap gap;
  std::vector<std::string> metrics;
  std::optional<std::string> monitor;
  std::optional<int64_t> patience;
  double tolerance = 0;
  std::string schedule = "constant";
  double warmup = 0;
  int64_t period = 10;
  double factor = 0.1;
  std::optional<std::string> precision;
  std::optional<int64_t> accumulate;
  std::optional<bool> graph;
  std::string split = "last";
  std::vector<std::string> batchby;
  std::vector<std::string> icby;
  std::optional<bool> maximize;
  std::variant<bool, double> unseen = false;
  std::optional<std::variant<double, std::chrono::nanoseconds>> budget;

  std::optional<args::Instant> validation_start() const;
  // `table` may be null.
  data::Holdout holdout(data::TablePointer table) const;
  double unseen_probability() const;
  std::optional<double> budget_seconds() const;
  StepOptions step() const { return {precision, accumulate, graph}; }
  void finish() const;
};

const args::Signature& fit_signature();

}  // namespace kiln::train
