#include "compile/splitting.h"

#include "compile/numbering.h"
#include "compile/passes.h"
#include "compile/rows.h"

namespace kiln::compile {
namespace {

using graph::Address;
using graph::Node;
using graph::Operand;
using Order = graph::Recurrent::Order;

// Slices the steps [first, end) from values of outer x `steps` x `width`.
Operand steps_of(const Operand& all, int64_t steps, int64_t width, int64_t first, int64_t end) {
  Operand some;
  for (auto sequence = all.begin(); sequence != all.end(); sequence += steps * width) {
    some.insert(some.end(), sequence + first * width, sequence + end * width);
  }
  return some;
}

class Splitter {
 public:
  explicit Splitter(Splitting splitting) : splitting_(splitting) {}

  Graph run(Graph old) && {
    std::vector<Operand> moved;  // where each old node's values are now
    const auto move = [&](std::vector<Operand>& operands) {
      for (Operand& operand : operands) {
        for (Address& each : operand) {
          if (graph::is_of_node(each)) each = moved[graph::node_of(each)][graph::index_of(each)];
        }
      }
    };
    for (Node& node : old.nodes) {
      move(node.operands);
      moved.push_back(node.as<graph::Linear>()      ? split_linear(std::move(node))
                      : node.as<graph::Recurrent>() ? split_recurrent(std::move(node))
                                                    : add(std::move(node)));
    }
    move(old.outputs);
    graph_.outputs = std::move(old.outputs);
    return std::move(graph_);
  }

 private:
  Operand add(Node node) {
    graph_.nodes.push_back(std::move(node));
    numbering_.extend();
    return graph_.whole(static_cast<graph::Id>(graph_.nodes.size() - 1));
  }

  static Node with_columns(Node node, const std::vector<int64_t>& columns) {
    Tensor& weight = node.as<graph::Linear>()->weight;
    const Tensor kept = at::tensor(columns, at::kLong);
    const Tensor reads =
        at::tensor(node.operands[0], at::kLong).view({-1, weight.size(1)}).index_select(1, kept);
    node.operands[0].assign(reads.const_data_ptr<Address>(),
                            reads.const_data_ptr<Address>() + reads.numel());
    weight = weight.index_select(1, kept);
    return node;
  }

  Operand split_linear(Node node) {
    // Saving fewer multiplications than this does not pay for the steps that a split adds.
    constexpr int64_t least_saved = 8192;
    const auto& linear = *node.as<graph::Linear>();
    if (!splitting_.splits_linear || linear.groups > 1 || node.operands.size() > 1) {
      return add(std::move(node));
    }
    const int64_t inputs = linear.weight.size(1);
    std::vector<bool> is_new(inputs);
    int64_t new_rows = 0;
    for (auto row = node.operands[0].begin(); row != node.operands[0].end(); row += inputs) {
      if (numbering_.youngest_of({row, row + inputs}) > 0) continue;
      ++new_rows;
      for (int64_t i = 0; i < inputs; ++i) is_new[i] = is_new[i] || numbering_.age_of(row[i]) == 0;
    }
    std::vector<int64_t> older, newer;
    for (int64_t i = 0; i < inputs; ++i) (is_new[i] ? newer : older).push_back(i);
    if (new_rows * std::ssize(older) * linear.bias.numel() < least_saved) {
      return add(std::move(node));
    }

    Node early = with_columns(node, older), late = with_columns(node, newer);
    early.as<graph::Linear>()->activation = {};
    early.label = early.label.substr(0, early.label.find('+'));
    late.as<graph::Linear>()->bias = at::zeros_like(linear.bias);
    late.operands.push_back(add(std::move(early)));
    return add(std::move(late));
  }

  // The youngest age that each step reads, in any sequence.
  std::vector<int32_t> ages_of_steps(const Node& node, const graph::Recurrent& layer) const {
    const int64_t gates = layer.weight.size(0);
    const int32_t of_state =
        node.operands.size() > 1 ? numbering_.youngest_of(node.operands[1]) : Numbering::timeless;
    std::vector<int32_t> ages(layer.steps, of_state);
    for (int64_t row = 0; row < std::ssize(node.operands[0]) / gates; ++row) {
      int32_t& age = ages[row % layer.steps];
      age = std::min(
          age, numbering_.youngest_of(std::span(node.operands[0]).subspan(row * gates, gates)));
    }
    return ages;
  }

  // Staggered steps are taken one a tick, so each one's input must have come by then.
  bool can_stagger(const Node& node, std::span<const int32_t> ages) const {
    // Fewer steps do not fill a tile of the matrix product, as a table's ticks do when run as a
    // batch.
    constexpr size_t fewest_steps = 6;
    const auto is_computed = [&](Address each) { return numbering_.is_computed(each); };
    if (!splitting_.staggers || ages.size() < fewest_steps ||
        (node.operands.size() > 1 && std::ranges::any_of(node.operands[1], is_computed))) {
      return false;
    }
    int64_t left = std::ssize(ages);
    return std::ranges::all_of(ages, [&](int32_t age) { return age >= left--; });
  }

  static Node with_steps(Node node, int64_t first, int64_t end, bool gives_cell) {
    auto& layer = *node.as<graph::Recurrent>();
    const int64_t gates = layer.weight.size(0);
    const int64_t sequences = std::ssize(node.operands[0]) / gates / layer.steps;
    node.operands[0] = steps_of(node.operands[0], layer.steps, gates, first, end);
    layer.steps = end - first;
    layer.gives_cell = gives_cell;
    node.sizes = {layer.steps + (gives_cell ? 1 : 0), layer.weight.size(1)};
    if (sequences > 1) node.sizes.insert(node.sizes.begin(), sequences);
    return node;
  }

  // The steps before the first that reads the new row are one node. The projection of the hidden
  // state onto that step's gates is another, and the remaining steps are a third.
  Operand split_recurrent(Node node) {
    const graph::Recurrent layer = *node.as<graph::Recurrent>();
    const std::vector<int32_t> ages = ages_of_steps(node, layer);
    const int64_t older = std::ranges::find(ages, 0) - ages.begin();
    if (layer.order != Order::forwards || older == 0) return add(std::move(node));
    const bool is_lstm = layer.cell == runtime::Cell::lstm;
    const int64_t gates = layer.weight.size(0), width = layer.weight.size(1);
    const int64_t sequences = std::ssize(node.operands[0]) / gates / layer.steps;

    Node early = with_steps(node, 0, older, older < layer.steps ? is_lstm : layer.gives_cell);
    if (can_stagger(node, std::span(ages).first(older))) {
      early.as<graph::Recurrent>()->order = Order::staggered;
    }
    Operand before = add(std::move(early));
    if (older == layer.steps) return before;
    const Operand cells(before.begin() + sequences * older * width, before.end());
    before.resize(sequences * older * width);

    Operand state = steps_of(before, older, width, older - 1, older);
    const Operand share = add({.operation = graph::Linear{layer.weight, layer.bias},
                               .operands = {state},
                               .sizes = {sequences, gates},
                               .module = node.module,
                               .label = "project"});
    state.insert(state.end(), cells.begin(), cells.end());
    Node late = with_steps(std::move(node), older, layer.steps, layer.gives_cell);
    late.operands = {late.operands[0], state, share};
    const Operand after = add(std::move(late));

    Operand all;
    auto next = after.begin();
    for (auto own = before.begin(); own != before.end(); own += older * width) {
      all.insert(all.end(), own, own + older * width);
      all.insert(all.end(), next, next + (layer.steps - older) * width);
      next += (layer.steps - older) * width;
    }
    all.insert(all.end(), next, after.end());
    return all;
  }

  const Splitting splitting_;
  Graph graph_;
  Numbering numbering_{graph_, splitting_.steps};
};

}  // namespace

void split_by_age(Graph& graph, Splitting splitting) {
  graph = Splitter(splitting).run(std::move(graph));
}

}  // namespace kiln::compile
