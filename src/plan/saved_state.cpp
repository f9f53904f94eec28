#include "plan/saved_state.h"

#include "encoding/cells.h"
#include "plan/records.h"

namespace kiln::plan {
namespace {

using data::Type;

void need_consistent(bool holds, const char* what) {
  if (!holds) fail("the plan's state is inconsistent in its ", what);
}

// Far enough from overflow that no run can reach it.
bool is_count(int64_t number) { return number >= 0 && number < int64_t{1} << 60; }

size_t cell_bytes(const data::Column& column) {
  return std::max<int64_t>(column.width, 1) *
         data::with_items(column, [](const auto* items) { return sizeof *items; });
}

void write_key(Writer& writer, const KeyTypes& types, const GroupKey& key) {
  const int64_t* part = key.begin();
  for (const Type type : types) {
    if (type == Type::guid) writer(*part++);
    type == Type::symbol ? writer(std::string(std::bit_cast<const char*>(*part++)))
                         : writer(*part++);
  }
}

int64_t read_symbol(Reader& reader, Intern intern) {
  return std::bit_cast<int64_t>(intern(reader.next<std::string>().c_str()));
}

GroupKey read_key(Reader& reader, const KeyTypes& types, Intern intern) {
  GroupKey key;
  for (const Type type : types) {
    if (type == Type::guid) key.push_back(reader.next<int64_t>());
    key.push_back(type == Type::symbol ? read_symbol(reader, intern) : reader.next<int64_t>());
  }
  return key;
}

// A true flag precedes each row, and a false one ends them. Each cell starts with q's type number.
void write_rows(Writer& writer, const RowHistory& history, const Group& group) {
  history.each_row(group, [&](Row row, RowHistory::Part part) {
    writer(true, part == RowHistory::Part::summary);
    for (const data::Column& cell : std::span(row.columns, history.layout().columns.size())) {
      writer(static_cast<uint8_t>(cell.type));
      cell.type == Type::symbol ? writer(data::category_at(cell, 0))
                                : writer.bytes(cell.items, cell_bytes(cell));
    }
  });
  writer(false);
}

class RowReader {
 public:
  explicit RowReader(const Network& network)
      : network_(network), cells_(network.history.layout().columns), storage_(cells_.size()) {}

  void read_into(Reader& reader, Group& group) {
    const RowHistory& history = network_.history;
    while (reader.next<bool>()) {
      const bool is_summary = reader.next<bool>();
      need_consistent(group.rows < (is_summary ? 1 : history.layout().rows), "rows");
      for (size_t i = 0; i < cells_.size(); ++i) read_cell(reader, i);
      const Row row{cells_.data(), 0, 0};
      is_summary ? history.summarise(row, group) : history.push(row, group);
    }
  }

 private:
  void read_cell(Reader& reader, size_t column) {
    const data::Column& trained = network_.history.layout().columns[column];
    data::Column& cell = cells_[column];
    const auto number = reader.next<uint8_t>();
    need_consistent(data::is_type_number(number), "rows");
    cell.type = static_cast<Type>(number);
    need_consistent(
        network_.encoding ? data::can_stand_for(cell, trained) : cell.type == trained.type, "rows");
    std::vector<int64_t>& items = storage_[column];
    items.resize(std::max<int64_t>(cell.width, 1));
    cell.items = items.data();
    cell.type == Type::symbol ? void(items[0] = read_symbol(reader, network_.intern))
                              : reader.bytes(items.data(), cell_bytes(cell));
  }

  const Network& network_;
  std::vector<data::Column> cells_;
  std::vector<std::vector<int64_t>> storage_;
};

void read_groups(Reader& reader, const Setup& setup, State& state) {
  const Network& network = *setup.network;
  const auto groups = static_cast<int64_t>(reader.next_length());
  const size_t key_columns = network.encoder ? network.encoder->by().size() : 0;
  need_consistent(state.key_types.size() == key_columns || (state.key_types.empty() && groups == 0),
                  "keys");
  need_consistent(groups <= (network.is_stateful ? setup.options.max_groups.value_or(groups) : 0),
                  "groups");
  RowReader rows(network);
  for (int64_t i = 0; i < groups; ++i) {
    const GroupKey key = read_key(reader, state.key_types, network.intern);
    need_consistent(!state.streams.find(key), "keys");
    Group& group = state.streams.add(key, network.group_sizes);
    bool is_waiting = false;
    reader(group.time, group.is_stale, is_waiting);
    if (is_waiting || group.is_stale) state.streams.enqueue(group);
    rows.read_into(reader, group);
    if (group.is_stale) continue;
    reader(group.ticks);
    need_consistent(is_count(group.ticks), "counts");
    reader.bytes(group.latest.data(), group.latest.size() * sizeof(double));
    reader.bytes(group.state.data(), group.state.size() * sizeof(float));
  }
}

}  // namespace

void write_state(Writer& writer, const Setup& setup, const State& state) {
  writer(state.counts, state.clock, state.drift, state.key_types, state.streams.size());
  for (const Group* group = state.streams.idlest(); group; group = group->by_recency.later) {
    write_key(writer, state.key_types, group->key);
    writer(group->time, group->is_stale, group->is_waiting);
    write_rows(writer, setup.network->history, *group);
    if (group->is_stale) continue;
    writer(group->ticks);
    writer.bytes(group->latest.data(), group->latest.size() * sizeof(double));
    writer.bytes(group->state.data(), group->state.size() * sizeof(float));
  }
}

void read_state(Reader& reader, const Setup& setup, State& state) {
  reader(state.counts, state.clock, state.drift, state.key_types);
  const Counts& counts = state.counts;
  const auto all = {
      counts.scored, counts.early,     counts.nulls, counts.late,      counts.leaps,
      counts.unseen, counts.forgotten, counts.swaps, state.clock.rows, state.clock.leaping_rows};
  need_consistent(std::ranges::all_of(all, is_count), "counts");
  need_consistent(state.drift.size() == setup.drift_sums, "drift");
  read_groups(reader, setup, state);
}

}  // namespace kiln::plan
