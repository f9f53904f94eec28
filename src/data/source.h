// What `fit` trains on: one table, which stays encoded, or chunks, which are read one at a time.
#pragma once

#include "data/peers.h"
#include "data/split.h"
#include "data/targets.h"

namespace kiln::data {

// The rows of one table that are for one use.
struct Examples {
  std::shared_ptr<const Inputs> inputs;
  std::shared_ptr<const Targets> targets;
  std::vector<int32_t> rows;  // in the table's order
  // Those left out: for their target, for a null feature, and for want of earlier rows.
  int64_t skipped = 0, dropped = 0, early = 0;
};

using TablePointer = std::shared_ptr<const Table>;

struct Chunks {
  int64_t count;
  std::function<TablePointer(int64_t index)> read;
};

struct Holdout {
  double fraction = 0;  // of the rows of a table, or of the chunks
  TablePointer table;
  Gap gap;
};

class Source {
 public:
  Source(std::variant<TablePointer, Chunks> data, Roles roles, Holdout holdout);

  bool is_chunked() const { return std::holds_alternative<Chunks>(data_); }
  bool validates() const { return holdout_.fraction > 0 || holdout_.table; }

  // Whether the rows for this use are one table, which every rank holds, and not chunks.
  bool keeps(Use use) const { return (use == Use::training ? training_ : validation_) != nullptr; }

  // Reads all the training rows, or this rank's share of the chunks.
  Encoding learn(std::optional<Output> output, const Peers& peers);
  // To be called before `load`.
  void encode(EncodingPointer encoding, at::ScalarType dtype);

  int64_t chunk_count(Use use) const;
  std::shared_ptr<const Examples> load(Use use, int64_t chunk) const;

 private:
  struct Divided {
    TablePointer table;
    Groups groups;
    Split split;
  };

  Divided divide(TablePointer table, double fraction, Gap gap) const;
  Divided read_training_chunk(int64_t index) const;
  Divided for_validation(TablePointer table) const;
  Examples encoded(const Divided& divided) const;
  static std::shared_ptr<const Examples> selected(Examples all, const Divided& divided, Use use);

  std::variant<TablePointer, Chunks> data_;
  Roles roles_;
  Holdout holdout_;
  int64_t training_chunks_ = 1, gap_chunk_ = 0;
  Divided whole_;  // if the data is one table
  EncodingPointer encoding_;
  at::ScalarType dtype_ = at::kFloat;
  std::shared_ptr<const Examples> training_, validation_;  // those that stay in memory
};

}  // namespace kiln::data
