#include "compile/carrying.h"

#include <numeric>

#include "base/error.h"
#include "compile/passes.h"
#include "compile/rows.h"

namespace kiln::compile {
namespace {

using graph::Address;
using graph::Id;
using graph::Node;
using graph::Operand;

// The layout of time in a flat list, which has the shape outer x steps x inner.
struct Timeline {
  int64_t age_of(int64_t index) const { return steps - 1 - index / inner % steps; }
  // An item's index among the items of its own step.
  int64_t index_in_step(int64_t index) const {
    return index / (inner * steps) * inner + index % inner;
  }

  int64_t steps, inner;
};

// The items of the latest `steps` steps.
template <class Items>
Items latest(const Items& items, Timeline timeline, int64_t steps = 1) {
  Items kept;
  for (int64_t i = 0; i < std::ssize(items); ++i) {
    if (timeline.age_of(i) < steps) kept.push_back(items[i]);
  }
  return kept;
}

class Carrier {
 public:
  Carrier(Graph& graph, int64_t steps, int64_t window)
      : graph_(graph), steps_(steps), window_(window), timelines_(graph.nodes.size()) {}

  void run() {
    for (Id id = 0; id < std::ssize(graph_.nodes); ++id)
      timelines_[id] = timeline_of(graph_.nodes[id]);
    for (Operand& output : graph_.outputs) keep_window_of(output);
    check_carries();
    add_memories();
  }

 private:
  std::optional<Timeline> timeline_at(Address address) const {
    return graph::is_of_node(address) ? timelines_[graph::node_of(address)] : std::nullopt;
  }

  // -1 for a value that is not in a stream.
  int64_t age_of(Address address) const {
    const std::optional<Timeline> timeline = timeline_at(address);
    return timeline ? timeline->age_of(graph::index_of(address)) : -1;
  }

  int64_t oldest_age_in(const Operand& operand) const {
    int64_t oldest = -1;
    for (const Address each : operand) oldest = std::max(oldest, age_of(each));
    return oldest;
  }

  // Whether the steps reach back to the start of a group's history, but for a convolution's first
  // few.
  bool spans_history(Timeline timeline) const { return steps_ - timeline.steps < window_; }

  // Whether `older` is the value that `newest` had `ticks` ticks ago.
  bool is_earlier(Address older, Address newest, int64_t ticks) const {
    if (const std::optional<Timeline> timeline = timeline_at(newest)) {
      if (age_of(newest) + ticks < timeline->steps)
        return older == newest - ticks * timeline->inner;
      return older == graph::zero && spans_history(*timeline);  // ring buffers start as zeros
    }
    if (!graph::is_of_node(newest)) return older == newest;
    return older == newest && graph_.nodes[graph::node_of(newest)].as<graph::Constant>();
  }

  // Guesses the layout of time among the rows, from where the first row's newest value recurs.
  std::optional<Timeline> guess_timeline(const Operand& operand, int64_t rows) const {
    const int64_t width = std::ssize(operand) / rows;
    std::optional<int64_t> probe;
    for (int64_t i = 0; i < width; ++i) {
      if (age_of(operand[i]) >= 0 && (!probe || age_of(operand[i]) < age_of(operand[*probe])))
        probe = i;
    }
    if (!probe) return std::nullopt;
    const auto is_later = [&](int64_t row, int64_t ticks) {
      return row < rows && age_of(operand[row * width + *probe]) >= 0 &&
             is_earlier(operand[*probe], operand[row * width + *probe], ticks);
    };
    Timeline timeline{2, 1};
    while (timeline.inner < rows && !is_later(timeline.inner, 1)) ++timeline.inner;
    while (is_later(timeline.steps * timeline.inner, timeline.steps)) ++timeline.steps;
    if (rows % (timeline.steps * timeline.inner) != 0) return std::nullopt;
    return timeline;
  }

  bool follows(const Operand& operand, int64_t rows, Timeline of_rows) const {
    const Timeline timeline{of_rows.steps, of_rows.inner * std::ssize(operand) / rows};
    for (int64_t i = 0; i < std::ssize(operand); ++i) {
      const int64_t age = timeline.age_of(i);
      if (!is_earlier(operand[i], operand[i + age * timeline.inner], age)) return false;
    }
    return true;
  }

  // Where time lies among the rows, if all these operands follow it.
  std::optional<Timeline> shared_timeline(std::span<const Operand> operands, int64_t rows) const {
    std::optional<Timeline> timeline;
    for (const Operand& operand : operands) {
      if (!timeline) timeline = guess_timeline(operand, rows);
    }
    for (const Operand& operand : operands) {
      if (timeline && !follows(operand, rows, *timeline)) timeline.reset();
    }
    return timeline;
  }

  static void keep_newest(Node& node, Timeline timeline) {
    int64_t inner = node.count();
    for (int64_t& size : node.sizes) {
      inner /= size;
      if (size != timeline.steps || inner != timeline.inner) continue;
      size = 1;
      return;
    }
    node.sizes = {node.count() / timeline.steps};
  }

  std::optional<Timeline> timeline_of_carried(Node& node, graph::Recurrent& layer) const {
    const int64_t gates = layer.weight.size(0);
    const auto of_rows =
        shared_timeline(std::span(node.operands).first(1), std::ssize(node.operands[0]) / gates);
    if (!of_rows || of_rows->steps != layer.steps || of_rows->inner != 1 ||
        !spans_history(*of_rows) || layer.order != graph::Recurrent::Order::forwards ||
        layer.gives_cell) {
      return std::nullopt;
    }
    for (const Id source :
         node.operands.size() > 1 ? graph::sources_of(node.operands[1]) : std::vector<Id>()) {
      if (!graph_.nodes[source].as<graph::Constant>()) return std::nullopt;
    }
    node.operands[0] = latest(node.operands[0], {layer.steps, gates});
    const Timeline timeline{layer.steps, layer.weight.size(1)};
    layer.order = graph::Recurrent::Order::carried;
    layer.delay = steps_ - std::exchange(layer.steps, 1);
    keep_newest(node, timeline);
    return timeline;
  }

  // If the node streams, leaves it with only its newest step. Its operands' addresses stay as they
  // were.
  std::optional<Timeline> timeline_of(Node& node) const {
    std::optional<Timeline> timeline;
    if (node.as<graph::Input>()) keep_newest(node, timeline.emplace(steps_, node.count() / steps_));
    if (auto* layer = node.as<graph::Recurrent>()) return timeline_of_carried(node, *layer);
    const int64_t width = row_width(node);
    if (width == 0) return timeline;
    const int64_t rows = node.count() / width;
    const std::optional<Timeline> of_rows = shared_timeline(node.operands, rows);
    // A node that reads only the first steps of a history is not a fixed lag behind the newest
    // step.
    if (!of_rows || !spans_history(*of_rows)) return std::nullopt;
    if (auto* pool = node.as<graph::Pool>()) {
      for (int64_t i = 0; i < rows; ++i) {
        if (pool->factors[i] != pool->factors[i + of_rows->age_of(i) * of_rows->inner]) return {};
      }
      pool->factors = latest(pool->factors, *of_rows);
    }
    for (Operand& operand : node.operands) {
      operand = latest(operand, {of_rows->steps, of_rows->inner * std::ssize(operand) / rows});
    }
    keep_newest(node, timeline.emplace(of_rows->steps, of_rows->inner * width));
    return timeline;
  }

  void keep_window_of(Operand& output) const {
    const auto timeline = shared_timeline({&output, 1}, std::ssize(output));
    if (!timeline || !spans_history(*timeline)) return;
    output = latest(output, *timeline, window_ - (steps_ - timeline->steps));
  }

  void check_carries() const {
    bool has_carried = false;
    for (const Node& node : graph_.nodes) {
      const auto* layer = node.as<graph::Recurrent>();
      has_carried |= layer && layer->order == graph::Recurrent::Order::carried;
    }
    const auto check = [&](const std::vector<Operand>& operands, const std::string& reader) {
      for (const Operand& operand : operands) {
        if (oldest_age_in(operand) < window_) continue;
        fail("carry keeps only a state for each group, and ", reader, " would need its whole ",
             "history: recurrent layers must run forwards only, and the other layers must take ",
             "one step at a time, look a fixed way back, or be traced if they are callbacks");
      }
    };
    for (Id id = 0; const Node& node : graph_.nodes) {
      if (!timelines_[id++]) check(node.operands, node.label);
    }
    check(graph_.outputs, "the result");
    if (!has_carried) fail("carry needs an lstm, a gru or an rnn that the plan lowers");
  }

  // Adds a Remember node after each node whose past values are read, and redirects those reads to
  // it.
  void add_memories() {
    std::vector<int64_t> depths(graph_.nodes.size(), 1);
    change_addresses(graph_, [&](Address each) {
      int64_t& depth = depths[graph::node_of(each)];
      depth = std::max(depth, age_of(each) + 1);
      return each;
    });
    std::vector<Id> new_ids;
    // The inputs must stay first.
    const auto inputs = std::ranges::count_if(
        graph_.nodes, [](const Node& node) { return node.as<graph::Input>(); });
    std::vector<Id> memories(graph_.nodes.size());
    auto next = static_cast<Id>(inputs);
    for (Id id = 0; id < std::ssize(graph_.nodes); ++id) {
      new_ids.push_back(id < inputs ? id : next++);
      if (depths[id] > 1) memories[id] = next++;
    }

    const auto move_addresses = [&](Operand& operand) {
      std::vector<bool> looks_back(depths.size());
      for (const Address each : operand) {
        if (age_of(each) > 0) looks_back[graph::node_of(each)] = true;
      }
      for (Address& each : operand) {
        if (!graph::is_of_node(each)) continue;
        const Id id = graph::node_of(each);
        const std::optional<Timeline> timeline = timelines_[id];
        const int64_t position =
            timeline ? timeline->index_in_step(graph::index_of(each)) : graph::index_of(each);
        each = looks_back[id]
                   ? graph::address(
                         memories[id],
                         (depths[id] - 1 - age_of(each)) * graph_.nodes[id].count() + position)
                   : graph::address(new_ids[id], position);
      }
    };
    for (Node& node : graph_.nodes) std::ranges::for_each(node.operands, move_addresses);
    std::ranges::for_each(graph_.outputs, move_addresses);

    std::vector<Node> old = std::exchange(graph_.nodes, std::vector<Node>(next));
    for (Id id = 0; id < std::ssize(old); ++id) {
      const Node& node = graph_.nodes[new_ids[id]] = std::move(old[id]);
      const std::optional<Timeline> timeline = timelines_[id];
      if (depths[id] == 1 || !timeline) continue;
      std::vector<int64_t> all(depths[id] * node.count());
      std::iota(all.begin(), all.end(), 0);
      graph_.nodes[memories[id]] = {
          .operation = graph::Remember{depths[id], steps_ - timeline->steps, std::move(all)},
          .operands = {graph_.whole(new_ids[id])},
          .sizes = {depths[id], node.count()},
          .is_index = node.is_index,
          .module = node.module,
          .label = "remember"};
    }
  }

  Graph& graph_;
  const int64_t steps_, window_;
  std::vector<std::optional<Timeline>> timelines_;  // of the nodes that stream
};

}  // namespace

void carry(Graph& graph, int64_t steps, int64_t window) { Carrier(graph, steps, window).run(); }

}  // namespace kiln::compile
