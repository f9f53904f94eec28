// Most nodes compute each row of their values from its own slice of each operand, independently of
// the other rows. A pass may then keep any subset of the rows.
#pragma once

#include "graph/graph.h"

namespace kiln::compile {

// The number of values in each independent row, or 0 if the node has no such rows.
int64_t row_width(const graph::Node& node);

// Splits a list into `count` equal parts, and concatenates the parts that `kept` lists.
template <class Items>
Items parts_of(const Items& items, int64_t count, std::span<const int32_t> kept) {
  const int64_t each = std::ssize(items) / count;
  Items result;
  result.reserve(kept.size() * each);
  for (const int32_t part : kept) {
    result.insert(result.end(), items.begin() + part * each, items.begin() + (part + 1) * each);
  }
  return result;
}

// A node that computes only these of its rows of `width` values.
graph::Node with_rows(const graph::Node& node, int64_t width, std::span<const int32_t> rows);

// Gives a node this many values, by shortening one dimension if that will do.
void resize(graph::Node& node, int64_t count);

}  // namespace kiln::compile
