// Builds the input windows for `adapt`. Its rows arrive a few at a time, so a window reaches back
// into the rows of earlier calls.
#pragma once

#include <unordered_map>

#include "data/inputs.h"
#include "plan/row_encoder.h"

namespace kiln::train {

// Each group's latest rows, encoded.
class OpenWindows {
 public:
  class Extension;

  OpenWindows(data::EncodingPointer encoding, plan::Intern intern);

  const data::EncodingPointer& encoding() const { return encoding_; }

 private:
  struct Tail {
    std::optional<plan::Time> time;
    std::vector<double> latest;  // the last values, for the encodings that difference or fill
    std::vector<double> floats;  // row after row
    std::vector<int32_t> indices;
    int64_t rows = 0;
  };
  struct KeyHash {
    size_t operator()(const data::GroupKey& key) const {
      return DataHash()(std::span(key.begin(), key.size()));
    }
  };
  using Tails = std::unordered_map<data::GroupKey, Tail, KeyHash>;

  data::EncodingPointer encoding_;
  std::shared_ptr<const plan::RowEncoder> encoder_;
  plan::KeyTypes key_types_;
  Tails tails_;
};

// A transaction that appends a table's rows to the kept rows. OpenWindows changes only on `commit`.
class OpenWindows::Extension {
 public:
  Extension(OpenWindows& windows, const data::Table& table);

  // As in data::Inputs.
  bool is_ready(int64_t row) const { return row_windows_[row].state == data::RowState::usable; }
  bool has_null(int64_t row) const {
    return row_windows_[row].state == data::RowState::null_feature;
  }
  Tensors gather(data::Rows rows, at::ScalarType dtype) const;

  void commit() &&;

 private:
  struct RowWindow {
    data::RowState state;
    const Tail* tail;
    int64_t end;  // where the row's window ends among the tail's rows
  };

  Tail& tail_for(plan::Row row);

  OpenWindows& windows_;
  const int64_t window_, floats_, indices_;
  plan::KeyTypes key_types_;
  Tails tails_;  // copies of the tails that the table adds to
  std::vector<RowWindow> row_windows_;
};

}  // namespace kiln::train
