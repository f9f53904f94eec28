// Finds the features that do not vary in the training rows, or vary only by rounding.
#pragma once

#include "data/peers.h"
#include "data/split.h"
#include "encoding/encoding.h"

namespace kiln::data {

class FeatureReader;

class ConstantFinder {
 public:
  // `encoding` is still being learnt. Its origins must be chosen before a table is added.
  explicit ConstantFinder(const Encoding& encoding);

  // Stops reading once every feature has varied, which is usually within the first few rows.
  void add(const Table& table, const Groups& groups, const Split& split);

  // For merging the results of several ranks in distributed training.
  void pack(Packer& packer) const;
  void clear();
  void merge(Unpacker& other);

  // Records the constants in the features, which must already have their means and categories.
  void finish(std::vector<Field>& features) const;

 private:
  // The range of one number of a feature.
  struct Range {
    double low = HUGE_VAL, high = -HUGE_VAL;
    double rounding = 0;  // the widest spread that rounding can explain
    bool has_null = false;
    bool varies = false;

    void merge(const Range& other);
  };

  struct Feature {
    std::vector<Range> ranges;
    std::optional<std::string> category;  // the first that was seen
    bool category_varies = false;

    void add_category(std::string name);
  };

  bool all_vary() const;
  void add_block(const Table& table, FeatureReader& reader, std::span<const int64_t> rows);
  static void finish_numbers(Field& field, std::vector<Range> ranges);

  const Encoding& encoding_;
  std::vector<Feature> features_;
};

}  // namespace kiln::data
