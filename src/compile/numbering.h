// Value numbering across ticks, for the graph of a window of rows.
//
// A value's age is how many ticks before the window's last came the newest row that it depends on.
// Two values of a node are in one series if they are the same function of the ticks up to their
// own: the older is then what the newer was, some ticks ago. A convolution's positions are one
// series, but for those that reach its padding, and each of those is a series by itself.
#pragma once

#include "graph/graph.h"

namespace kiln::compile {

class Numbering {
 public:
  // The age of what depends on no input.
  static constexpr int32_t timeless = 1 << 30;

  struct Row {
    int32_t series;  // the node's youngest row in the same series
    int32_t age;
  };
  // A node that has no rows of its own counts as one.
  struct Rows {
    int64_t width;
    std::vector<Row> rows;
  };

  // Each input has `steps` rows, the oldest first. The graph must outlast this.
  Numbering(const graph::Graph& graph, int64_t steps) : graph_(graph), steps_(steps) { extend(); }
  // Numbers the nodes that have been added to the graph since.
  void extend();

  const Rows& of(graph::Id node) const { return nodes_[node]; }
  // Whether it is an input's or a computed value, and not a constant or padding.
  bool is_computed(graph::Address address) const {
    return graph::is_of_node(address) && !nodes_[graph::node_of(address)].rows.empty();
  }
  int32_t age_of(graph::Address address) const {
    return is_computed(address) ? row_at(address).age : timeless;
  }
  int32_t youngest_of(std::span<const graph::Address> addresses) const;
  // The address of the youngest value in the same series. The value must be computed.
  graph::Address series_of(graph::Address address) const;

 private:
  const Row& row_at(graph::Address address) const {
    const Rows& node = nodes_[graph::node_of(address)];
    return node.rows[graph::index_of(address) / node.width];
  }
  Rows numbered(const graph::Node& node) const;
  Rows numbered_by_row(const graph::Node& node, int64_t width) const;
  // What a row computes, in a form that is the same throughout its series.
  void describe(const graph::Node& node, int64_t rows, int64_t row, int32_t age,
                std::vector<int64_t>& key) const;

  const graph::Graph& graph_;
  const int64_t steps_;
  std::vector<Rows> nodes_;
};

}  // namespace kiln::compile
