// Cross-validation folds over a table's rows: walk-forward, or k-fold, with a gap and an embargo.
#pragma once

#include <c10/util/FunctionRef.h>

#include "args/signature.h"
#include "data/purge.h"

namespace kiln::data {

// A number of rows, or a length of time.
using Span = Gap;

struct FoldOptions {
  std::optional<std::string> time;
  std::vector<std::string> by;
  std::optional<Span> train, test;
  std::optional<int64_t> folds, kfold;
  bool expanding = false;
  Span gap, embargo;

  void finish() const;
};

const args::Signature& folds_signature();

// Row numbers are returned in the table's order. Rows with the same time are never split up.
class Folds {
 public:
  static constexpr int64_t most_folds = 100'000;

  // Fails if there would be none.
  Folds(const Table& table, FoldOptions options);

  int64_t count() const { return std::ssize(folds_); }
  std::vector<int32_t> training_rows(int64_t fold) const;
  std::vector<int32_t> test_rows(int64_t fold) const;
  // The test rows, and all that come before them.
  std::vector<int32_t> rows_through(int64_t fold) const;
  // The rows with the earliest and the latest time.
  std::pair<int32_t, int32_t> training_span(int64_t fold) const;
  std::pair<int32_t, int32_t> test_span(int64_t fold) const;
  // An upper bound on the rows of all the folds together.
  double most_rows() const;

 private:
  // Positions in time order. The training rows are [first, test_first) and [test_end, end).
  struct Fold {
    int64_t first, test_first, test_end, end;
  };

  // A cut in time order. Its time may fall between the times of two rows.
  struct Mark {
    int64_t position, time;
  };

  int64_t rows() const { return std::ssize(order_); }
  int64_t ticks_in(std::chrono::nanoseconds length, const char* option, bool is_exact) const;
  int64_t first_from(int64_t time) const;
  // The first position, from this one on, at which the time changes.
  int64_t boundary(int64_t position) const;
  Mark mark_at(int64_t position) const;
  Mark after(Mark mark, const Span& span, const char* option) const;
  void add(Fold fold);
  void add_forward(Mark start, int64_t test_end);
  void plan_forward();
  void plan_kfold(int64_t count);
  // Visits the positions from the test row at `edge` out to `last`, skipping any within `span` of
  // `edge`. Stops when `visit` returns false.
  void each_kept(const Span& span, int64_t edge, int64_t last,
                 c10::function_ref<bool(int64_t)> visit) const;
  void each_training_position(const Fold& fold, c10::function_ref<bool(int64_t)> visit) const;
  bool has_training_rows(const Fold& fold) const;
  std::vector<int32_t> rows_between(int64_t first, int64_t end) const;

  const FoldOptions options_;
  Groups groups_;
  std::optional<Type> time_type_;
  std::vector<int32_t> order_;
  std::vector<int64_t> times_;  // by position; without `time`, the positions themselves
  std::vector<Fold> folds_;
};

}  // namespace kiln::data
