// A model's column encoding, for one row at a time.
#pragma once

#include <c10/util/flat_hash_map.h>

#include "data/feature_reader.h"
#include "plan/streams.h"

namespace kiln::plan {

// Gives the host's one copy of a symbol, so that symbols can be compared by address.
using Intern = const char* (*)(const char*);

// A row of the columns that RowEncoder::names lists.
struct Row {
  const data::Column* columns;
  int64_t index;     // within those
  int64_t position;  // among the rows of the call, for errors
};

class RowEncoder {
 public:
  // `centres` are empty, or are to be subtracted from a row's floats before they are rounded.
  RowEncoder(data::EncodingPointer encoding, const std::vector<double>& centres, bool has_state,
             Intern intern);

  // The features, and then the groups and the time if there is state. They are interned.
  const std::vector<const char*>& names() const { return names_; }
  std::optional<size_t> place_of(const char* name) const {
    const auto found = name_places_.find(name);
    return found == name_places_.end() ? std::nullopt : std::optional(found->second);
  }
  int64_t places() const { return places_; }
  // How many numbers a group keeps.
  int64_t remembered() const { return remembers_ ? places_ : 0; }

  // These may fail, and change nothing.
  data::RowState read(Row row, double* numbers) const;
  GroupKey group_of(Row row) const;
  // The row's time. `group` is null for a new one.
  std::optional<int64_t> check_time(Row row, const Group* group) const;

  // Takes changes and fills nulls, and moves the group on.
  data::RowState follow(Row row, std::optional<int64_t> time, data::RowState state, double* numbers,
                        Group& group) const;
  void write(Row row, const double* numbers, float* floats, int32_t* indices) const;

 private:
  // All that the usual feature needs: one number, which varies.
  struct Plain {
    double for_null, mean, factor;
  };

  struct Feature {
    const data::Field& field;
    size_t column;
    ska::flat_hash_map<const char*, int32_t, DataHash> codes;  // of symbols
    std::vector<double> means, factors;  // a number is scaled to (number - mean) * factor
    std::vector<double> centres;         // of its floats, if the plan has any
    std::optional<Plain> plain;
  };

  bool scale_within_group(const data::Field& field, Row row, double* numbers) const;
  int32_t code_of(const Feature& feature, Row row) const;

  data::EncodingPointer encoding_;
  std::vector<const char*> names_;
  ska::flat_hash_map<const char*, size_t, DataHash> name_places_;
  std::vector<Feature> features_;
  std::optional<Feature> scaled_groups_;  // for withingroup
  std::vector<size_t> by_;
  std::optional<size_t> time_;
  int64_t places_ = 0;
  bool fills_, drops_, refuses_, remembers_;
};

}  // namespace kiln::plan
