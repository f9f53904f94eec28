// Training or testing: its options, its data, and its place among the batches.
#pragma once

#include "data/dataset.h"
#include "train/settings.h"

namespace kiln::train {

struct Phase {
  bool training;
  Settings settings;
  data::Dataset data;
  // Gives several tasks the same order. Made from `shuffleseed` when first needed.
  std::optional<at::Generator> generator;

  const args::Signature& signature() const {
    return training ? training_signature() : testing_signature();
  }
  void configure(Settings changed);

  // Of all the tasks together.
  int64_t batch_count() const { return data.batch_count(settings.batchsize, settings.droplast); }
  // The data as now windowed. It has no inputs if none are set.
  data::Batch current() const { return data.current(); }

  // Both fail with the reason.
  void check_has_inputs() const;
  void check_has_batches() const;

  // Selects all the rows, and shuffles them if the options say so.
  void restart();
  // Selects this task's next batch, or after its last all the rows, and says which.
  bool advance();
  bool is_at_last_batch() const {
    return settings.tasks >= batch_count() - data.selected().value_or(0);
  }
};

}  // namespace kiln::train
