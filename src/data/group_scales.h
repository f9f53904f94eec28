// Learns the encoding withingroup: each feature's mean and deviation in each group.
#pragma once

#include <map>

#include "data/split.h"
#include "data/statistics.h"
#include "encoding/encoding.h"

namespace kiln::data {

class GroupScaleLearner {
 public:
  // The encoding is one that is being learnt: its origins are chosen before a table is added here.
  explicit GroupScaleLearner(const Encoding& encoding);

  void add(const Table& table, const Split& split);

  // For pooling the findings of several ranks.
  void pack(Packer& packer) const;
  void clear() { groups_.clear(); }
  void merge(Unpacker& other);

  // Gives the encoding its groups, and those features their scales.
  void finish(Encoding& encoding) const;

 private:
  std::vector<Moments>& moments_of(const std::string& group);

  const Encoding& encoding_;
  std::vector<std::pair<const Field*, int64_t>> places_;  // each feature's numbers
  std::map<std::string, std::vector<Moments>> groups_;    // by place
};

}  // namespace kiln::data
