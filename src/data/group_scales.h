// Learns the encoding withingroup: each feature's mean and deviation in each group.
#pragma once

#include <map>

#include "data/split.h"
#include "data/statistics.h"
#include "encoding/encoding.h"

namespace kiln::data {

class GroupScaleLearner {
 public:
  // `encoding` is still being learnt. Its origins must be chosen before a table is added.
  explicit GroupScaleLearner(const Encoding& encoding);

  void add(const Table& table, const Split& split);

  // For merging the results of several ranks in distributed training.
  void pack(Packer& packer) const;
  void clear() { groups_.clear(); }
  void merge(Unpacker& other);

  // Sets Encoding::groups, and each withingroup feature's `group_scales`.
  void finish(Encoding& encoding) const;

 private:
  std::vector<Moments>& moments_of(const std::string& group);

  const Encoding& encoding_;
  std::vector<std::pair<const Field*, int64_t>>
      components_;                                      // each number's field, and index in it
  std::map<std::string, std::vector<Moments>> groups_;  // by group's name, then as `components_`
};

}  // namespace kiln::data
