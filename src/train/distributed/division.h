// Which of `fit`'s rows each rank takes. In a world of one, that is all of them.
#pragma once

#include "data/source.h"
#include "train/distributed/replica.h"

namespace kiln::train {

// The rows that have each batch key, in the order of their first rows.
std::vector<std::vector<int32_t>> rows_by_key(const data::Examples& examples, data::Rows rows);

class Division {
 public:
  // What one rank has of a table or a chunk.
  struct Portion {
    const data::Examples& examples;
    data::Rows rows;
    // Whether this rank counts the examples. All ranks hold a table, and only one counts it.
    bool is_counted;
  };

  Division(const data::Source& source, World& world) : source_(source), world_(world) {}

  // In each round of training every rank has a chunk of its own, while they last. A table is one
  // round, in which all ranks have all its rows in the same order.
  int64_t rounds() const;
  // `visit` says whether to go on, and must say the same on every rank.
  void each_round(Replica& replica, bool shuffles,
                  c10::function_ref<bool(int64_t round, const Portion&)> visit) const;
  // This rank's part of each batch of a round, which may be empty. With `avoids_one`, a single row
  // joins another batch if there is one.
  std::vector<data::Rows> batches_of(data::Rows rows, int64_t size, bool avoids_one) const;
  // With `batchby`, in place of that. A batch is never divided, so the ranks take them in turn.
  std::vector<data::Rows> whole_batches_of(const std::vector<std::vector<int32_t>>& all) const;

  // For passes that take no step: the ranks divide a table's rows, and take chunks in turn.
  // They leave the rows of one batch key together.
  void each_portion(data::Use use, c10::function_ref<void(const Portion&)> visit) const;

 private:
  const data::Source& source_;
  World& world_;
};

}  // namespace kiln::train
