// What `fit` trains on: one table, which stays encoded, or chunks, which are read one at a time.
#pragma once

#include "data/dataset.h"
#include "data/peers.h"
#include "data/purge.h"
#include "data/targets.h"

namespace kiln::data {

// How many rows were used, and how many were left out for each reason.
struct RowCounts {
  int64_t used = 0;
  int64_t skipped = 0;       // for a null or new target, or a weight of 0
  int64_t dropped = 0;       // for a null feature
  int64_t early = 0;         // for want of earlier rows in their group
  int64_t short_groups = 0;  // that have too few rows to fill a window

  RowCounts& operator+=(const RowCounts& other);
};

// The encoded rows of one table that are for training, or for validation.
struct Examples {
  // A hash of the encoded rows. It is a sum over rows, so their order and their division into
  // chunks make no difference.
  uint64_t fingerprint() const;
  // The batch's `targets` are three tensors: the target values, the rows' weights and their period
  // keys. The last two may be undefined. `unseen` is the probability for
  // Inputs::gather_with_unseen.
  Batch batch(Rows picked, double unseen = 0) const;

  std::shared_ptr<const Inputs> inputs;
  std::shared_ptr<const Targets> targets;
  // For each row of the table, if KeyColumns has such columns.
  Tensor batch_keys, period_keys;
  std::vector<int32_t> rows;  // in the table's order
  RowCounts counts;
  mutable std::optional<uint64_t> known_fingerprint;
};

struct Chunks {
  int64_t count;
  std::function<TablePointer(int64_t index)> read;
};

struct Holdout {
  double fraction = 0;         // of the rows of a table, or of the chunks
  std::string split = "last";  // which rows: last, random or eachgroup
  // If set, the rows from this time on validate, in place of a fraction.
  std::optional<args::Instant> start;
  TablePointer table;
  Gap gap;
};

// Rows with equal values in the `batch` columns form a batch. Those with equal values in the
// `period` columns form a period, and a metric is averaged over the periods.
struct KeyColumns {
  std::vector<std::string> batch, period;
};

// `row_keys` as a tensor, which is undefined if there are no columns.
Tensor keys_of(const Table& table, const std::vector<std::string>& columns);

class Source {
 public:
  Source(std::variant<TablePointer, Chunks> data, Roles roles, Holdout holdout, KeyColumns keys);

  bool is_chunked() const { return std::holds_alternative<Chunks>(data_); }
  bool validates() const { return holdout_.fraction > 0 || holdout_.start || holdout_.table; }

  // Whether the rows for this use stay in memory as one table on every rank, and are not chunks.
  bool keeps(Use use) const { return (use == Use::training ? training_ : validation_) != nullptr; }

  // Learns the encoding from all the training rows, or from this rank's share of the chunks.
  Encoding learn(std::optional<Output> output, const Communicator& peers);
  // To be called before `load`.
  void encode(EncodingPointer encoding, at::ScalarType dtype);

  int64_t chunk_count(Use use) const;
  std::shared_ptr<const Examples> load(Use use, int64_t chunk) const;

 private:
  SplitTable split_table(TablePointer table, Use use) const;
  SplitTable read_chunk(Use use, int64_t chunk) const;
  void divide_chunks(const Chunks& chunks);
  void hold_out_of_table();
  void plan_gap();
  Examples encoded(const SplitTable& source) const;

  std::variant<TablePointer, Chunks> data_;
  Roles roles_;
  Holdout holdout_;
  KeyColumns keys_;
  // The indices of the chunks for each use. With `start`, a chunk may serve both.
  std::vector<int64_t> training_chunks_, validation_chunks_;
  std::unique_ptr<const Purge> purge_;  // if there is a gap
  SplitTable whole_;                    // if the data is one table
  EncodingPointer encoding_;
  at::ScalarType dtype_ = at::kFloat;
  std::shared_ptr<const Examples> training_, validation_;  // those that stay in memory
};

}  // namespace kiln::data
