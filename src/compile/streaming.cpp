#include "compile/streaming.h"

#include <map>
#include <set>

#include "compile/passes.h"
#include "compile/rows.h"
#include "compile/value_numbering.h"

namespace kiln::compile {
namespace {

using graph::Address;
using graph::Id;
using graph::Node;
using graph::Operand;
using runtime::Phase;

// A past value: the node's value at `index`, as computed `lag` ticks ago. The oldest sort first.
struct Recall {
  int32_t lag, index;

  bool operator==(const Recall&) const = default;
  auto operator<=>(const Recall& other) const {
    return std::pair(other.lag, index) <=> std::pair(lag, other.index);
  }
};

// The past values of a node that one phase reads, and their addresses in the Remember nodes.
struct Recalls {
  void sort() {
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    addresses.resize(all.size());
  }
  Address& address_of(Recall recall) {
    return addresses[std::ranges::lower_bound(all, recall) - all.begin()];
  }

  std::vector<Recall> all;
  std::vector<Address> addresses;
};

// One element of an operand.
struct Read {
  Address address;  // of the value's series, or of a constant or padding
  int32_t lag = 0;
  bool is_recalled = false;
};

// The rows of a node that one phase computes.
struct Band {
  Node node;
  std::vector<int32_t> rows;
  std::vector<int32_t> shifts;           // how much younger each row has been made
  std::vector<std::vector<Read>> reads;  // for each operand
};

class Streamer {
 public:
  Streamer(const Graph& old, int64_t steps)
      : old_(old), numbering_(old, steps), nodes_(old.nodes.size()) {}

  Graph run() && {
    const auto count = static_cast<Id>(old_.nodes.size());
    for (Id id = 0; id < count; ++id) nodes_[id].ages = fixed_ages(id);
    for (const Operand& output : old_.outputs) need(output, {0});
    for (Id id = count; id-- > 0;) schedule(id);
    for (Streamed& node : nodes_) {
      for (Band& band : node.bands) find_reads(band);
    }
    std::vector<std::vector<Read>> outputs;
    outputs.reserve(old_.outputs.size());
    for (const Operand& each : old_.outputs) outputs.push_back(reads_of(each, {0}, Phase::answer));

    // The inputs must stay first.
    Id inputs = 0;
    while (inputs < count && old_.nodes[inputs].as<graph::Input>()) add_bands(inputs++);
    for (Id id = 0; id < count; ++id) {
      if (id >= inputs) add_bands(id);
      add_memories(id);
    }
    for (const auto& reads : outputs) graph_.outputs.push_back(resolved(reads, Phase::answer));
    return std::move(graph_);
  }

 private:
  static constexpr int32_t unneeded = INT32_MAX;

  struct Streamed {
    Recalls& recalls_in(Phase phase) { return phase == Phase::answer ? answering : preparing; }

    std::vector<int32_t> ages;  // the age at which each row is computed, if it represents a series
    std::vector<Band> bands;
    std::vector<Address> addresses;  // of each such row in the new graph
    Recalls preparing, answering;
  };

  std::vector<int32_t> fixed_ages(Id id) const {
    const Node& node = old_.nodes[id];
    const auto* layer = node.as<graph::Recurrent>();
    const bool is_staggered = layer && layer->order == graph::Recurrent::Order::staggered;
    // A lookup fails on a bad index, and must do so at the tick that brings it.
    const bool is_at_once = node.as<graph::Input>() || node.as<graph::Lookup>();
    std::vector<int32_t> ages(numbering_.of(id).rows.size(), is_staggered ? 1 : unneeded);
    for (const Numbering::Row& row : numbering_.of(id).rows) {
      if (is_at_once && row.age != Numbering::timeless) ages[row.series] = 0;
    }
    return ages;
  }

  int32_t& age_at(Address series) {
    const Id id = graph::node_of(series);
    return nodes_[id].ages[graph::index_of(series) / numbering_.of(id).width];
  }
  static Phase phase_at(int32_t age) { return age == 0 ? Phase::answer : Phase::prepare; }

  // Gives `visit` each computed element of an operand, with the age at which it is read. The
  // operand has a part for each of its reader's shifts.
  template <class Visit>
  void each_read(const Operand& operand, const std::vector<int32_t>& shifts, Visit visit) const {
    for (size_t i = 0; i < operand.size(); ++i) {
      if (!numbering_.is_computed(operand[i])) continue;
      const int32_t age = numbering_.age_of(operand[i]);
      visit(i, numbering_.series_of(operand[i]),
            age == Numbering::timeless ? age : age - shifts[i * shifts.size() / operand.size()]);
    }
  }

  void need(const Operand& operand, const std::vector<int32_t>& shifts) {
    each_read(operand, shifts, [&](size_t, Address series, int32_t age) {
      age_at(series) = std::min(age_at(series), age);
    });
  }

  // Every reader of the node has been scheduled, and so its own ages are known.
  void schedule(Id id) {
    const Numbering::Rows& numbered = numbering_.of(id);
    for (const Phase phase : {Phase::prepare, Phase::answer}) {
      std::vector<int32_t> rows, shifts;
      for (int32_t row = 0; row < std::ssize(numbered.rows); ++row) {
        const int32_t age = nodes_[id].ages[row];
        if (age == unneeded || phase_at(age) != phase) continue;
        rows.push_back(row);
        shifts.push_back(numbered.rows[row].age - age);
      }
      if (rows.empty()) continue;
      Band& band = nodes_[id].bands.emplace_back(
          Band{with_rows(old_.nodes[id], numbered.width, rows), rows, std::move(shifts)});
      band.node.phase = phase;
      // A staggered layer's last rows are its cell states, which read nothing.
      if (const auto* layer = band.node.as<graph::Recurrent>(); layer && rows.size() > 1) {
        band.shifts.resize(band.node.operands[0].size() / layer->weight.size(0));
      }
      for (const Operand& operand : band.node.operands) need(operand, band.shifts);
    }
  }

  void find_reads(Band& band) {
    for (const Operand& operand : std::exchange(band.node.operands, {})) {
      band.reads.push_back(reads_of(operand, band.shifts, band.node.phase));
    }
  }

  // Resolves an operand's elements to series and lags, and notes the past values that must be kept.
  std::vector<Read> reads_of(const Operand& operand, const std::vector<int32_t>& shifts,
                             Phase phase) {
    std::vector<Read> reads;
    reads.reserve(operand.size());
    for (const Address each : operand) reads.push_back({each});
    std::set<Id> looked_back_at;  // nodes of the reader's phase whose past values it reads
    each_read(operand, shifts, [&](size_t i, Address series, int32_t age) {
      const bool is_own = phase_at(age_at(series)) == phase;
      reads[i] = {series, age - age_at(series), !is_own};
      if (is_own && reads[i].lag > 0) looked_back_at.insert(graph::node_of(series));
    });
    each_read(operand, shifts, [&](size_t i, Address series, int32_t) {
      // The newest value is then read from the ring too, so that the operand comes from one buffer.
      reads[i].is_recalled |= looked_back_at.contains(graph::node_of(series));
      if (!reads[i].is_recalled) return;
      Streamed& source = nodes_[graph::node_of(series)];
      const Recall recall{reads[i].lag, graph::index_of(series)};
      source.recalls_in(phase).all.push_back(recall);
      // A past value from the prepare phase is read in that phase, and handed over to the answer
      // phase.
      const bool is_handed_over = phase == Phase::answer && age_at(series) > 0;
      if (is_handed_over && recall.lag > 0) source.preparing.all.push_back(recall);
    });
    return reads;
  }

  Id add(Node node) {
    graph_.nodes.push_back(std::move(node));
    return static_cast<Id>(graph_.nodes.size() - 1);
  }

  Address address_of(Address old) const {
    const Id id = graph::node_of(old);
    const int64_t width = numbering_.is_computed(old) ? numbering_.of(id).width : INT32_MAX;
    return nodes_[id].addresses[graph::index_of(old) / width] + graph::index_of(old) % width;
  }

  Operand resolved(const std::vector<Read>& reads, Phase phase) {
    Operand operand;
    operand.reserve(reads.size());
    for (const auto& [address, lag, is_recalled] : reads) {
      if (is_recalled) {
        Recalls& recalls = nodes_[graph::node_of(address)].recalls_in(phase);
        operand.push_back(recalls.address_of({lag, graph::index_of(address)}));
      } else {
        operand.push_back(graph::is_of_node(address) ? address_of(address) : address);
      }
    }
    return operand;
  }

  void add_bands(Id id) {
    Streamed& own = nodes_[id];
    own.addresses.resize(own.ages.size());
    if (old_.nodes[id].as<graph::Constant>())
      own.addresses = {graph::address(add(old_.nodes[id]), 0)};
    for (Band& band : std::exchange(own.bands, {})) {
      for (const auto& reads : band.reads) {
        band.node.operands.push_back(resolved(reads, band.node.phase));
      }
      const Id added = add(std::move(band.node));
      for (int64_t position = 0; const int32_t row : band.rows) {
        own.addresses[row] = graph::address(added, position++ * numbering_.of(id).width);
      }
    }
  }

  // Adds the Remember node `memory`, whose values are `recalls`, in order.
  void add_memory(Id id, graph::Remember memory, Operand kept, Phase phase,
                  const std::vector<Recall>& recalls) {
    const int64_t count = std::ssize(recalls), width = std::ssize(kept);
    const Id added =
        add({.operation = std::move(memory),
             .operands = {std::move(kept)},
             .sizes = count % width == 0 ? graph::Sizes{count / width, width} : graph::Sizes{count},
             .is_index = old_.nodes[id].is_index,
             .module = old_.nodes[id].module,
             .label = "remember",
             .phase = phase});
    for (int64_t position = 0; const Recall recall : recalls) {
      nodes_[id].recalls_in(phase).address_of(recall) = graph::address(added, position++);
    }
  }

  void add_ring(Id id, Phase written, Phase read, const std::vector<Recall>& recalls) {
    std::map<int32_t, int64_t> columns;  // by index
    for (const Recall recall : recalls) columns[recall.index];
    Operand kept;
    for (auto& [index, column] : columns) {
      column = std::ssize(kept);
      kept.push_back(address_of(graph::address(id, index)));
    }
    graph::Remember ring{.steps = recalls[0].lag + 1, .written = written};
    for (const auto& [lag, index] : recalls) {
      ring.picks.push_back((recalls[0].lag - lag) * std::ssize(kept) + columns[index]);
    }
    add_memory(id, std::move(ring), std::move(kept), read, recalls);
  }

  void add_handover(Id id, const std::vector<Recall>& recalls) {
    graph::Remember handover{.steps = 1, .written = Phase::prepare};
    std::vector<Read> reads;
    for (const auto& [lag, index] : recalls) {
      handover.picks.push_back(std::ssize(reads));
      reads.push_back({graph::address(id, index), lag, lag > 0});
    }
    add_memory(id, std::move(handover), resolved(reads, Phase::prepare), Phase::answer, recalls);
    graph_.nodes.back().label = "handover";
  }

  void add_memories(Id id) {
    for (const Phase read : {Phase::prepare, Phase::answer}) {
      Recalls& recalls = nodes_[id].recalls_in(read);
      recalls.sort();
      // Series share a ring if they are kept about as long, within a factor of two.
      std::map<int32_t, int32_t> longest_lags;
      std::map<std::pair<Phase, int>, std::vector<Recall>> rings;
      std::vector<Recall> handed_over;
      for (const Recall recall : recalls.all) {
        const Phase written = phase_at(age_at(graph::address(id, recall.index)));
        const unsigned longest = longest_lags.try_emplace(recall.index, recall.lag).first->second;
        const bool is_handed_over = written == Phase::prepare && read == Phase::answer;
        (is_handed_over ? handed_over : rings[{written, std::bit_width(longest)}])
            .push_back(recall);
      }
      for (const auto& [key, ring] : rings) add_ring(id, key.first, read, ring);
      if (!handed_over.empty()) add_handover(id, handed_over);
    }
  }

  const Graph& old_;
  const Numbering numbering_;
  std::vector<Streamed> nodes_;  // by old node
  Graph graph_;
};

}  // namespace

void stream(Graph& graph, int64_t steps) {
  graph = Streamer(graph, steps).run();
  drop_unused(graph);
}

}  // namespace kiln::compile
