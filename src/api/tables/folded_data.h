// A q table, or data in chunks, divided into folds. With chunks, a fold holds whole chunks, by key.
#pragma once

#include "api/tables/fit_options.h"
#include "api/tables/metrics.h"
#include "data/folds.h"

namespace kiln::api {

// The options of `walk` and `tune` beside those of the folds.
struct WalkOptions {
  train::MetricList metrics;
  std::vector<std::string> icby;
  std::optional<int64_t> seed;
  bool quiet = false;

  // Each fold has its own seed, so that its model is the same on whichever rank it is trained.
  std::optional<int64_t> seed_for(int64_t fold) const;
};

class FoldedData {
 public:
  FoldedData(Call& call, View data, data::FoldOptions options);

  int64_t count() const { return folds_.count(); }
  // Fails unless all the ranks have the same numbers of rows and folds.
  void agree(train::World& world) const;
  // A fold's training data, in the form that `fit` and `learn` take.
  Value training_data(int64_t fold) const;
  // A dictionary of the test rows' `predictions`, of the `sizes` of the chunks that they are in,
  // and of `figures`: a dictionary of the count of rows and the metrics.
  Value test(const train::Model& model, int64_t fold, const WalkOptions& options) const;

  // A row for each fold, with its number and the times at which its spans start and end.
  Value spans() const;
  // Columns `train` and `test`, of row numbers.
  Value row_numbers() const;
  // A prediction for each row, from a list of what `test` gave for each fold.
  Value all_predictions(View tests) const;

 private:
  const data::Chunks* chunks() const { return std::get_if<data::Chunks>(&data_); }
  // The times of some rows, or else their numbers.
  Value times_at(const std::vector<int64_t>& rows) const;

  View given_;
  std::variant<data::TablePointer, data::Chunks> data_;
  std::optional<std::string> time_;
  data::Folds folds_;
};

// Divides the tasks among the ranks, and returns the list of all results on every rank. `report` is
// called with each result, in order.
Value shared_results(train::World& world, int64_t count, c10::function_ref<Value(int64_t)> run,
                     c10::function_ref<void(int64_t, View)> report);
// Rank 0's value, on every rank.
Value broadcast_value(train::World& world, Value own);

// "fold 2/5  rows 1000  rmse 0.5", from a dictionary of numbers.
void print_figures(const std::string& heading, View figures);

// A copy of the fitted model that a user's function gave.
train::Model model_from(View result);

}  // namespace kiln::api
