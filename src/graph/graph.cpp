#include "graph/graph.h"

#include <numeric>
#include <set>

#include "base/error.h"

namespace kiln::graph {

Operand Graph::whole(Id node) const {
  Operand operand(nodes[node].count());
  std::iota(operand.begin(), operand.end(), address(node, 0));
  return operand;
}

std::optional<Id> Graph::whole_node(const Operand& operand) const {
  if (!is_of_node(operand[0])) return std::nullopt;
  const Id node = node_of(operand[0]);
  if (std::ssize(operand) != nodes[node].count()) return std::nullopt;
  for (int64_t i = 0; i < std::ssize(operand); ++i) {
    if (operand[i] != address(node, i)) return std::nullopt;
  }
  return node;
}

std::vector<int> Graph::readers() const {
  std::vector<int> counts(nodes.size());
  const auto count = [&](const std::vector<Operand>& operands) {
    for (const Operand& operand : operands) {
      for (const Id source : sources_of(operand)) ++counts[source];
    }
  };
  for (const Node& node : nodes) count(node.operands);
  count(outputs);
  return counts;
}

std::vector<Id> sources_of(const Operand& operand) {
  std::set<Id> sources;
  Id last = -1;
  for (const Address each : operand) {
    if (is_of_node(each) && node_of(each) != last) sources.insert(last = node_of(each));
  }
  return {sources.begin(), sources.end()};
}

Tensors weights_of(const Graph& graph, const Node& node) {
  Tensors weights;
  if (const auto* linear = node.as<Linear>()) weights = {linear->weight, linear->bias};
  if (const auto* layer = node.as<Recurrent>()) weights = {layer->weight, layer->bias};
  if (const auto* norm = node.as<Normalize>()) weights = {norm->scale, norm->shift};
  if (const auto* lookup = node.as<Lookup>()) weights = {lookup->table};
  if (const auto* curves = node.as<Interpolate>()) weights = {curves->values};
  for (const Operand& operand : node.operands) {
    for (const Id source : sources_of(operand)) {
      const auto* constant = graph.nodes[source].as<Constant>();
      if (constant && constant->values.numel() > 1) weights.push_back(constant->values);
    }
  }
  return weights;
}

std::string printed(const Graph& graph) {
  std::string lines;
  for (Id id = 0; const Node& node : graph.nodes) {
    lines += text(id++, ": ", node.label, node.operands.empty() ? "" : " of");
    for (const Operand& operand : node.operands) {
      for (const Id source : sources_of(operand)) lines += text(' ', source);
    }
    lines += text(" -> ", node.count(), node.phase == runtime::Phase::prepare ? " early\n" : "\n");
  }
  return lines;
}

}  // namespace kiln::graph
