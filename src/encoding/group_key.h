// The key of a `by` group, which is comparable across tables.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "encoding/table.h"

namespace kiln::data {

// A long for each `by` column, and two for a guid. The usual key takes no allocation.
class GroupKey {
 public:
  void push_back(int64_t part) {
    if (size_ == few_.size()) many_.assign(few_.begin(), few_.end());
    size_ < few_.size() ? void(few_[size_] = part) : many_.push_back(part);
    ++size_;
  }

  size_t size() const { return size_; }
  const int64_t* begin() const { return size_ <= few_.size() ? few_.data() : many_.data(); }
  const int64_t* end() const { return begin() + size_; }

  // Item by item, since a call of memcmp costs more than a key's few words.
  bool operator==(const GroupKey& other) const {
    return std::ranges::equal(*this, other, [](int64_t x, int64_t z) { return x == z; });
  }

 private:
  size_t size_ = 0;
  std::array<int64_t, 4> few_{};
  std::vector<int64_t> many_;
};

// Adds one column's part of a group's key. Equal numbers of different types give the same.
void add_to_key(GroupKey& key, const Column& column, int64_t row);

}  // namespace kiln::data
