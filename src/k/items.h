// q collapses what users type: (1;2) arrives as a simple list, and a list of conforming
// dictionaries as a table. Items and Entries undo that, so that their callers see one form.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "k/value.h"

namespace kiln::k {

// A table's list of columns. Fails for a splayed or partitioned table, which holds a name instead.
View columns_of(View table);

// The items of a list, or the rows of a table. Anything else, a handle included, is one item.
class Items {
 public:
  explicit Items(View list);
  // One item, even if it is a list.
  static Items single(View item);

  size_t size() const { return views_.size(); }
  bool empty() const { return views_.empty(); }
  View operator[](size_t index) const { return views_.at(index); }
  auto begin() const { return views_.begin(); }
  auto end() const { return views_.end(); }
  // The items from this position on.
  Views from(size_t first) const { return Views(views_).subspan(std::min(first, size())); }

 private:
  Items() = default;
  void own(Value item);

  std::vector<View> views_;
  std::vector<Value> made_;
};

struct Entry {
  std::string name;
  View value;
};

// Named values, from a dictionary, a list of pairs, or a list that alternates names and values.
class Entries {
 public:
  // Fails unless `fits`.
  explicit Entries(View named);
  static bool fits(View named);

  size_t size() const { return entries_.size(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  std::optional<View> find(std::string_view name) const;
  // Fails if the name is missing.
  View at(std::string_view name) const;

 private:
  std::vector<Entry> entries_;
  std::vector<Items> holders_;
};

}  // namespace kiln::k
