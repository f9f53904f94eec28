// Training or testing: its options, its data, and its current batch.
#pragma once

#include "data/dataset.h"
#include "train/settings.h"

namespace kiln::train {

struct Phase {
  bool training;
  Settings settings;
  data::Dataset data;
  // Makes all tasks shuffle into the same order. Seeded with `shuffleseed` when first needed.
  std::optional<at::Generator> generator;

  const args::Signature& signature() const {
    return training ? training_signature() : testing_signature();
  }
  void configure(Settings changed);

  // The number of batches, over all the tasks.
  int64_t batch_count() const { return data.batch_count(settings.batchsize, settings.droplast); }
  // The selected batch, or all the rows if none is selected. It has no inputs if no data is set.
  data::Batch current() const { return data.current(); }

  // Both fail with the reason.
  void check_has_inputs() const;
  void check_has_batches() const;

  // Selects all the rows, and shuffles them if the options say so.
  void restart();
  // Selects this task's next batch and returns true. After the last batch, selects all the rows and
  // returns false.
  bool advance();
  bool is_at_last_batch() const {
    return settings.tasks >= batch_count() - data.selected().value_or(0);
  }
};

}  // namespace kiln::train
