// Value numbering across ticks: finds the values in a window's graph that a later tick would
// compute again.
//
// A value's age is the number of ticks from the newest row that it depends on to the window's last
// row. Two values of a node are in one series if they are the same function of the input, shifted
// in time: the older value is then what the newer one was, some ticks ago. A convolution's output
// positions form one series, except that each position that reads padding is a series by itself.
#pragma once

#include "graph/graph.h"

namespace kiln::compile {

class Numbering {
 public:
  // The age of a value that depends on no input.
  static constexpr int32_t timeless = 1 << 30;

  struct Row {
    int32_t series;  // the node's youngest row in the same series
    int32_t age;
  };
  // A node that cannot be divided into rows (see rows.h) counts as one row.
  struct Rows {
    int64_t width;
    std::vector<Row> rows;
  };

  // Each input has `steps` rows, the oldest first. The graph must outlast this.
  Numbering(const graph::Graph& graph, int64_t steps) : graph_(graph), steps_(steps) { extend(); }
  // Numbers the nodes that have been added to the graph since the last call.
  void extend();

  const Rows& of(graph::Id node) const { return nodes_[node]; }
  // Whether the address is of an input or a computed value, and not of a constant or padding.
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
  // Sets `key` to what a row computes, in a form that is equal for all the rows of one series.
  void describe(const graph::Node& node, int64_t rows, int64_t row, int32_t age,
                std::vector<int64_t>& key) const;

  const graph::Graph& graph_;
  const int64_t steps_;
  std::vector<Rows> nodes_;
};

}  // namespace kiln::compile
