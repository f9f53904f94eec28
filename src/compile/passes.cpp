#include "compile/passes.h"

#include <ATen/CPUGeneratorImpl.h>

#include <numeric>

#include "compile/access.h"

namespace kiln::compile {
namespace {

using graph::Address;
using graph::Id;
using graph::Node;
using graph::Operand;
using runtime::Activation;
using runtime::Binary;

// The one instruction of a node, if it is of this sort.
template <class Operation>
const Operation* sole_instruction(const Node& node) {
  const auto* chain = node.as<graph::Elementwise>();
  if (!chain || chain->instructions.size() != 1) return nullptr;
  return std::get_if<Operation>(&chain->instructions[0].operation);
}

// If an operand is a constant that repeats one row of this width, returns that row as doubles.
Tensor constant_row(const Graph& graph, const Operand& operand, int64_t width) {
  if (std::ssize(operand) % width != 0) return {};
  std::vector<double> row;
  for (int64_t i = 0; i < std::ssize(operand); ++i) {
    if (operand[i] != operand[i % width]) return {};
    if (i >= width) continue;
    if (!graph::is_of_node(operand[i])) return {};
    const auto* constant = graph.nodes[graph::node_of(operand[i])].as<graph::Constant>();
    if (!constant) return {};
    row.push_back(constant->values.const_data_ptr<float>()[graph::index_of(operand[i])]);
  }
  const Tensor values = at::tensor(row, at::kDouble);
  return values.isfinite().all().item<bool>() ? values : Tensor();
}

// "linear+relu". A module that is several nodes is named once, and a long chain is cut short.
std::string joined_labels(const std::string& first, const std::string& second) {
  constexpr size_t longest = 48;
  if (first.ends_with("..") || ('+' + first).ends_with('+' + second)) return first;
  if (('+' + second + '+').starts_with('+' + first + '+')) return second;
  const std::string both = first + '+' + second;
  return both.size() > longest ? both.substr(0, both.rfind('+', longest)) + "+.." : both;
}

// Fuses `next` into the Linear node `product`, if it can. `next` reads it as its operand `side`.
bool take_in(const Graph& graph, Node& product, const Node& next, size_t side, bool takes_addend) {
  auto& linear = *product.as<graph::Linear>();
  if (linear.activation.function != Activation::identity) return false;
  if (const auto* activation = sole_instruction<Activation>(next)) {
    linear.activation = *activation;
    return true;
  }
  const auto* binary = sole_instruction<Binary>(next);
  if (!binary) return false;
  const Operand& other = next.operands[1 - side];
  const bool has_addend = product.operands.size() > 1;
  Tensor row = constant_row(graph, other, linear.bias.numel());
  if (row.defined() && (*binary == Binary::add || (*binary == Binary::subtract && side == 0))) {
    linear.bias = *binary == Binary::add ? linear.bias + row : linear.bias - row;
    return true;
  }
  const bool scales =
      row.defined() && (*binary == Binary::multiply ||
                        (*binary == Binary::divide && side == 0 && row.all().item<bool>()));
  if (has_addend || (!scales && (*binary != Binary::add || !takes_addend))) return false;
  if (!scales) {
    product.operands.push_back(other);
    return true;
  }
  if (*binary == Binary::divide) row = 1 / row;
  linear.weight = linear.weight * row.unsqueeze(1);
  linear.bias = linear.bias * row;
  return true;
}

void fold(Graph& graph, bool takes_addends) {
  const std::vector<int> readers = graph.readers();
  for (Node& node : graph.nodes) {
    for (size_t side = 0; node.as<graph::Elementwise>() && side < node.operands.size(); ++side) {
      const std::optional<Id> source = graph.whole_node(node.operands[side]);
      if (!source || readers[*source] > 1 || !graph.nodes[*source].as<graph::Linear>()) continue;
      Node& product = graph.nodes[*source];
      if (!take_in(graph, product, node, side, takes_addends)) continue;
      // The fused node takes the later position, by which its addend has been computed.
      product.label = joined_labels(product.label, node.label);
      std::swap(node, product);
      product.operands.clear();
    }
  }
  drop_unused(graph);
}

// Fuses `earlier`, which is the node's operand `position`, by putting its instructions first.
void inline_chain(Node& node, size_t position, const Node& earlier) {
  const Operand inlined = node.operands[position];
  std::vector<Operand> operands;
  const auto position_of = [&](const Operand& operand) {
    const auto found = std::ranges::find(operands, operand) - operands.begin();
    if (found == std::ssize(operands)) operands.push_back(operand);
    return static_cast<int>(found);
  };
  constexpr int is_inlined = -1;
  std::vector<int> earlier_positions, own_positions;
  for (const Operand& operand : earlier.operands) earlier_positions.push_back(position_of(operand));
  for (const Operand& operand : node.operands) {
    own_positions.push_back(operand == inlined ? is_inlined : position_of(operand));
  }

  std::vector<runtime::Instruction> instructions;
  const auto append = [&](const Node& from, std::vector<int> slots) {
    const int last = static_cast<int>(operands.size() + instructions.size()) - 1;
    std::ranges::replace(slots, is_inlined, last);
    for (runtime::Instruction instruction : from.as<graph::Elementwise>()->instructions) {
      for (int& argument : instruction.arguments) argument = slots[argument];
      slots.push_back(static_cast<int>(operands.size() + instructions.size()));
      instructions.push_back(std::move(instruction));
    }
  };
  append(earlier, earlier_positions);
  append(node, own_positions);
  node.operation = graph::Elementwise{std::move(instructions)};
  node.operands = std::move(operands);
  node.label = joined_labels(earlier.label, node.label);
}

bool takes_batches(const graph::External& external) {
  constexpr int64_t rows = 3;
  const at::Generator generator = at::detail::createCPUGenerator(0);
  Tensors batch;
  for (const auto& [sizes, type] : external.operands) {
    if (sizes.empty() || sizes[0] != 1) return false;
    graph::Sizes all = sizes;
    all[0] = rows;
    const bool is_float = at::isFloatingType(type);
    batch.push_back((is_float ? at::rand(all, generator) : at::ones(all)).to(type));
    if (!is_float) batch.back()[1].zero_();
  }
  const auto result_for = [&](int64_t first, int64_t count) {
    Tensors given;
    for (const Tensor& operand : batch) given.push_back(operand.narrow(0, first, count).clone());
    return external.function(given).to(at::kDouble).flatten();
  };
  try {
    const Tensor together = result_for(0, rows);
    const Tensor apart = at::cat({result_for(0, 1), result_for(1, 1), result_for(2, 1)});
    return together.numel() == apart.numel() && at::allclose(together, apart, 1e-4, 1e-5);
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace

void change_addresses(Graph& graph, c10::function_ref<Address(Address)> change) {
  const auto change_all = [&](std::vector<Operand>& operands) {
    for (Operand& operand : operands) {
      for (Address& each : operand) each = graph::is_of_node(each) ? change(each) : each;
    }
  };
  for (Node& node : graph.nodes) change_all(node.operands);
  change_all(graph.outputs);
}

void drop_unused(Graph& graph) {
  std::vector<bool> is_used(graph.nodes.size());
  const auto use = [&](const std::vector<Operand>& operands) {
    for (const Operand& operand : operands) {
      for (const Id source : graph::sources_of(operand)) is_used[source] = true;
    }
  };
  use(graph.outputs);
  for (size_t id = graph.nodes.size(); id-- > 0;) {
    if (is_used[id]) use(graph.nodes[id].operands);
  }
  std::vector<Node> kept;
  std::vector<Id> new_ids;
  for (Node& node : graph.nodes) {
    const bool stays = is_used[new_ids.size()] || node.as<graph::Input>();
    new_ids.push_back(static_cast<Id>(kept.size()));
    if (stays) kept.push_back(std::move(node));
  }
  graph.nodes = std::move(kept);
  change_addresses(graph, [&](Address old) {
    return graph::address(new_ids[graph::node_of(old)], graph::index_of(old));
  });
}

void fold_into_linear(Graph& graph) { fold(graph, true); }
void fold_scales_into_linear(Graph& graph) { fold(graph, false); }

void follow_memory_order(Graph& graph) {
  for (Node& node : graph.nodes) {
    auto* linear = node.as<graph::Linear>();
    if (!linear || linear->groups > 1) continue;
    const Operand& rows = node.operands[0];
    const int64_t width = linear->weight.size(1);
    if (std::is_sorted(rows.begin(), rows.begin() + width)) continue;
    std::vector<int64_t> order(width);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int64_t i) { return rows[i]; });
    Operand sorted(rows.size());
    for (int64_t i = 0; i < std::ssize(rows); ++i)
      sorted[i] = rows[i - i % width + order[i % width]];
    if (2 * contiguous_runs_in(sorted) > contiguous_runs_in(rows)) continue;
    node.operands[0] = std::move(sorted);
    linear->weight = linear->weight.index_select(1, at::tensor(order, at::kLong));
  }
}

void merge_elementwise(Graph& graph) {
  constexpr size_t most_instructions = 64;
  std::vector<int> readers = graph.readers();
  const auto count_reads = [&](const Node& node, int change) {
    for (const Operand& operand : node.operands) {
      for (const Id source : graph::sources_of(operand)) readers[source] += change;
    }
  };
  for (Node& node : graph.nodes) {
    for (size_t i = 0; node.as<graph::Elementwise>() && i < node.operands.size();) {
      const std::optional<Id> source = graph.whole_node(node.operands[i]);
      const auto* chain = source ? graph.nodes[*source].as<graph::Elementwise>() : nullptr;
      const size_t own = node.as<graph::Elementwise>()->instructions.size();
      if (!source || !chain || chain->instructions.size() + own > most_instructions ||
          readers[*source] != std::ranges::count(node.operands, node.operands[i])) {
        ++i;
        continue;
      }
      Node& earlier = graph.nodes[*source];
      count_reads(node, -1);
      count_reads(earlier, -1);
      inline_chain(node, i, earlier);
      earlier.operands.clear();
      count_reads(node, 1);
      i = 0;
    }
  }
  drop_unused(graph);
}

void mark_batchable_externals(Graph& graph) {
  for (Node& node : graph.nodes) {
    auto* external = node.as<graph::External>();
    if (external && !external->takes_batches) external->takes_batches = takes_batches(*external);
  }
}

std::vector<double> take_input_centres(Graph& graph, int64_t width) {
  if (graph.nodes[0].is_index || graph.readers()[0] != 1) return {};
  for (Id id = 1; id < std::ssize(graph.nodes); ++id) {
    const Node& node = graph.nodes[id];
    const auto* binary = sole_instruction<Binary>(node);
    if (!binary || *binary != Binary::subtract || graph.whole_node(node.operands[0]) != 0) continue;
    const Tensor row = constant_row(graph, node.operands[1], width);
    if (!row.defined()) break;
    change_addresses(graph, [&](Address old) {
      return graph::node_of(old) == id ? graph::address(0, graph::index_of(old)) : old;
    });
    drop_unused(graph);
    return {row.const_data_ptr<double>(), row.const_data_ptr<double>() + width};
  }
  return {};
}

}  // namespace kiln::compile
