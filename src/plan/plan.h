// A frozen network, ready to score rows. Any number of threads may use one: if it has state, they
// take turns, and a call that fails leaves it as it was.
#pragma once

#include <c10/util/FunctionRef.h>

#include <chrono>

#include "compile/compile.h"
#include "plan/row_encoder.h"

namespace kiln::plan {

// The type of each `by` column.
using KeyTypes = c10::SmallVector<data::Type, 4>;

class Plan {
 public:
  // `encoding` is null for a module that was not fitted to a table.
  Plan(nn::Module& module, data::EncodingPointer encoding, const compile::Settings& settings,
       Intern intern);

  const compile::Interface& interface() const { return compiled_.interface; }
  const data::Encoding* encoding() const { return encoding_.get(); }
  bool gives_probabilities() const { return gives_probabilities_; }
  std::vector<runtime::StepReport> explain() const;

  // Without an encoding. `read` writes one port of an input, as floats or as int32_t indices.
  // `write` is given each port of each result in turn, which is null until the window has filled.
  void score_arrays(int64_t count, c10::function_ref<void(int64_t, size_t port, float*)> read,
                    c10::function_ref<void(size_t port, const float*)> write);

  // With an encoding. `results` is row x `result_width`, as train::predict gives it.
  // `deliver` is called once they are all there. If it throws, several rows are undone.
  void score_rows(int64_t count, c10::function_ref<Row(int64_t)> row_at, double* results,
                  c10::function_ref<void()> deliver);
  const std::vector<const char*>& column_names() const { return encoder_->names(); }
  // Its position among those, if it is one.
  std::optional<size_t> column_named(const char* name) const { return encoder_->place_of(name); }
  int64_t result_width() const { return result_width_; }

  // Does what can be done of their next ticks, for the groups that have had one. It starts no group
  // once `budget` has passed, and gives the number that still wait.
  int64_t prepare(std::optional<std::chrono::nanoseconds> budget);

  void forget_all();
  // `types` are those of the columns that the keys were made from.
  void forget(const std::vector<GroupKey>& groups, const KeyTypes& types);

 private:
  class Batch;

  void check_key_type(size_t place, data::Type known, data::Type given) const;
  // Fills in `known` if it is empty.
  void check_key_types(Row row, KeyTypes& known) const;

  const data::EncodingPointer encoding_;
  const compile::Compiled compiled_;
  const bool gives_probabilities_, carries_;
  const bool has_state_;
  const std::unique_ptr<const RowEncoder> encoder_;
  Streams streams_;
  std::vector<size_t> key_columns_;  // the `by` columns' places among `column_names`
  // As the first row had them. A key holds only bits, which mean another thing in another type.
  // It is guarded by the turn at `streams_`.
  KeyTypes key_types_;
  int64_t largest_batch_;
  int64_t input_floats_ = 0, input_indices_ = 0, result_width_ = 0;
};

}  // namespace kiln::plan
