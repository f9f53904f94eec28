// Shards the rows of `fit` among the ranks, like PyTorch's DistributedSampler. A single process
// takes all the rows.
#pragma once

#include "data/source.h"
#include "train/distributed/replica.h"

namespace kiln::train {

// Groups the rows by their `batchby` key. The groups are in the order of their first rows.
std::vector<std::vector<int32_t>> rows_by_key(const data::Examples& examples, data::Rows rows);

class Sharding {
 public:
  // One rank's rows of a table or a chunk.
  struct Shard {
    const data::Examples& examples;
    data::Rows rows;
    // Whether this rank adds the examples to the row counts. Every rank holds a table, so only rank
    // 0 counts it.
    bool is_counted;
  };

  Sharding(const data::Source& source, World& world) : source_(source), world_(world) {}

  // The number of rounds in an epoch. In each round every rank loads a different chunk, until the
  // chunks run out. A table is one round, in which every rank has all its rows in the same order.
  int64_t rounds() const;
  // `visit` returns whether to continue, and must return the same on every rank.
  void each_round(Replica& replica, bool shuffles,
                  c10::function_ref<bool(int64_t round, const Shard&)> visit) const;
  // This rank's part of each batch of a round, which may be empty. With `avoids_one`, a single row
  // joins another batch if there is one.
  std::vector<data::Rows> batches_of(data::Rows rows, int64_t size, bool avoids_one) const;
  // Replaces batches_of when `batchby` is set. Such a batch is never split, so the ranks take whole
  // batches round-robin.
  std::vector<data::Rows> whole_batches_of(const std::vector<std::vector<int32_t>>& all) const;

  // For passes without training, such as validation: the ranks split a table's rows, and take
  // chunks round-robin. Rows with the same `batchby` key stay on one rank.
  void each_shard(data::Use use, c10::function_ref<void(const Shard&)> visit) const;

 private:
  const data::Source& source_;
  World& world_;
};

}  // namespace kiln::train
