#include <numeric>

#include "compile/passes.h"
#include "compile/rows.h"

namespace kiln::compile {
namespace {

using graph::Address;
using graph::Node;
using graph::Operand;
using Positions = std::vector<int32_t>;

// For values of outer x `count` x `inner`, the positions along `count` that hold a needed value.
Positions needed_along(const std::vector<bool>& is_needed, int64_t count, int64_t inner) {
  std::vector<bool> has_needed(count);
  for (int64_t i = 0; i < std::ssize(is_needed); ++i) {
    if (is_needed[i]) has_needed[i / inner % count] = true;
  }
  Positions needed;
  for (int32_t i = 0; i < count; ++i) {
    if (has_needed[i]) needed.push_back(i);
  }
  return needed;
}

// The rows `kept` of each of those blocks, which have `each` rows.
Positions in_blocks(const Positions& blocks, int64_t each, const Positions& kept) {
  Positions rows;
  for (const int32_t block : blocks) {
    for (const int32_t row : kept) rows.push_back(static_cast<int32_t>(block * each + row));
  }
  return rows;
}

Positions positions_from(int64_t first, int64_t end) {
  Positions all(end - first);
  std::iota(all.begin(), all.end(), first);
  return all;
}

// The rows that a node has been left with.
struct KeptRows {
  int64_t width = 0;  // 0 if the node was not pruned
  Positions rows;
};

// Dropping a few rows saves less than it costs to gather the rest.
bool is_worth_it(size_t kept, int64_t all) { return static_cast<int64_t>(kept) * 8 <= all * 7; }

KeptRows prune(Node& node, graph::Product& product, const std::vector<bool>& is_needed) {
  const int64_t rows = node.count() / product.columns, pairs = rows / product.rows;
  const Positions kept_pairs = needed_along(is_needed, pairs, product.rows * product.columns);
  const Positions in_pair = needed_along(is_needed, product.rows, product.columns);
  Positions kept = in_blocks(kept_pairs, product.rows, in_pair);
  if (!is_worth_it(kept.size(), rows)) return {};
  node.operands = {parts_of(node.operands[0], rows, kept),
                   parts_of(node.operands[1], pairs, kept_pairs)};
  product.rows = std::ssize(in_pair);
  node.sizes = {std::ssize(kept_pairs), product.rows, product.columns};
  return {product.columns, std::move(kept)};
}

// Stops the recurrence after the last step that is needed.
KeptRows prune(Node& node, graph::Recurrent& layer, const std::vector<bool>& is_needed) {
  if (layer.gives_cell) return {};
  const int64_t width = layer.weight.size(1), rows = node.count() / width;
  const Positions needed = needed_along(is_needed, layer.steps, width);
  const Positions steps = layer.order == graph::Recurrent::Order::backwards
                              ? positions_from(needed.front(), layer.steps)
                              : positions_from(0, needed.back() + 1);
  Positions kept = in_blocks(positions_from(0, rows / layer.steps), layer.steps, steps);
  if (!is_worth_it(kept.size(), rows)) return {};
  node.operands[0] = parts_of(node.operands[0], rows, kept);
  node.sizes = {rows / layer.steps, std::ssize(steps), width};
  layer.steps = std::ssize(steps);
  return {width, std::move(kept)};
}

KeptRows prune(Node& node, const std::vector<bool>& is_needed) {
  if (auto* product = node.as<graph::Product>()) return prune(node, *product, is_needed);
  if (auto* layer = node.as<graph::Recurrent>()) return prune(node, *layer, is_needed);
  const int64_t width = row_width(node);
  // A lookup checks every index, as the module does.
  if (width == 0 || node.as<graph::Lookup>()) return {};
  Positions kept = needed_along(is_needed, node.count() / width, width);
  if (!is_worth_it(kept.size(), node.count() / width)) return {};
  node = with_rows(node, width, kept);
  return {width, std::move(kept)};
}

}  // namespace

void keep_needed_rows(Graph& graph) {
  std::vector<std::vector<bool>> needs(graph.nodes.size());
  const auto need = [&](const std::vector<Operand>& operands) {
    for (const Operand& operand : operands) {
      for (const Address each : operand) {
        if (!graph::is_of_node(each)) continue;
        std::vector<bool>& own = needs[graph::node_of(each)];
        if (own.empty()) own.resize(graph.nodes[graph::node_of(each)].count());
        own[graph::index_of(each)] = true;
      }
    }
  };
  need(graph.outputs);
  std::vector<KeptRows> kept(graph.nodes.size());
  for (size_t id = graph.nodes.size(); id-- > 0;) {
    if (needs[id].empty()) continue;
    kept[id] = prune(graph.nodes[id], needs[id]);
    need(graph.nodes[id].operands);
  }
  change_addresses(graph, [&](Address old) {
    const auto& [width, rows] = kept[graph::node_of(old)];
    if (width == 0) return old;
    const int64_t row = std::ranges::lower_bound(rows, graph::index_of(old) / width) - rows.begin();
    return graph::address(graph::node_of(old), row * width + graph::index_of(old) % width);
  });
  drop_unused(graph);
}

}  // namespace kiln::compile
