#include "plan/swapping.h"

#include "os/memory.h"

namespace kiln::plan {
namespace {

// How the columns of the old network's row history map to the new network's, or why they cannot.
struct Handover {
  std::optional<std::string> obstacle;
  std::vector<size_t> sources;  // for each of the new history's columns, the old one
};

Handover handover_between(const Network& old, const Network& next) {
  if (old.encoding && (old.encoding->roles.by != next.encoding->roles.by ||
                       old.encoding->roles.time != next.encoding->roles.time)) {
    return {"the new plan has other columns for by or time"};
  }
  const std::vector<data::Column>& kept = old.history.layout().columns;
  Handover handover;
  for (const data::Column& wanted : next.history.layout().columns) {
    const size_t source =
        old.encoding ? std::ranges::find(kept, wanted.name, &data::Column::name) - kept.begin()
                     : handover.sources.size();
    if (source >= kept.size() || !data::can_stand_for(kept[source], wanted) ||
        (!old.encoding && kept[source].type != wanted.type)) {
      if (!old.encoding) return {"the new plan takes inputs of another size"};
      return {text("the old plan ", source < kept.size() ? "read another type in" : "did not read",
                   " column `", wanted.name)};
    }
    handover.sources.push_back(source);
  }
  return handover;
}

bool has_same_layout(const Network& old, const Network& next, const Handover& handover) {
  const RowHistory::Layout &before = old.history.layout(), &after = next.history.layout();
  return before.rows == after.rows && before.summaries == after.summaries &&
         before.columns.size() == after.columns.size() && std::ranges::is_sorted(handover.sources);
}

// A group's history as the new network lays it out.
Group rearranged(const Network& old, const Network& next, const Handover& handover,
                 const Group& group) {
  Group result;
  result.history.resize(next.history.words());
  std::vector<data::Column> columns(handover.sources.size());
  old.history.each_row(group, [&](Row row, RowHistory::Part part) {
    for (size_t i = 0; i < columns.size(); ++i) columns[i] = row.columns[handover.sources[i]];
    row.columns = columns.data();
    part == RowHistory::Part::summary ? next.history.summarise(row, result)
                                      : next.history.push(row, result);
  });
  return result;
}

bool fills_across_scales(const data::Encoding& encoding) {
  const data::Roles& roles = encoding.roles;
  return roles.nulls == "fill" && encoding.groups &&
         std::ranges::count(roles.by, encoding.groups->column) == 0;
}

std::vector<std::string> notes_on_kept_rows(const Network& old, const Network& next) {
  std::vector<std::string> notes;
  const int64_t rows = old.history.layout().rows;
  if (next.carries) {
    notes.push_back(text("carried state cannot be kept: it starts again from each group's last ",
                         counted(std::min(rows, next.history.layout().rows), "row")));
  }
  const bool loses_first_row =
      next.encoding &&
      (std::ranges::any_of(next.encoding->features, &data::Field::takes_change) ||
       (old.history.layout().summaries > 0 && next.history.layout().summaries > 0));
  if (const int64_t lacking = next.interface.window - 1 - rows + loses_first_row; lacking > 0) {
    notes.push_back(
        text("the new window is longer, so each group scores null for ", counted(lacking, "row")));
  }
  if (!next.encoding) return notes;
  if (old.encoding->roles.nulls != next.encoding->roles.nulls ||
      old.history.layout().summaries < next.history.layout().summaries ||
      fills_across_scales(*next.encoding)) {
    notes.emplace_back(
        "a window that had a null may differ from what the new plan would have made");
  }
  return notes;
}

}  // namespace

SwapReport swap_network(Plan& plan, Plan& retrained) {
  const SetupPointer offered = retrained.setup();
  const Network& next = *offered->network;
  // Declared before the lock is taken, so that other threads do not wait while these are freed.
  SetupPointer retired;
  Streams dropped;
  std::vector<Group> histories;

  const Plan::Locked locked(plan);
  State& state = locked.state;
  const Network& old = *locked.setup->network;
  if (!old.encoding != !next.encoding) {
    fail(
        "one plan scores the rows of a table and the other arrays, so neither can replace the "
        "other");
  }
  auto setup =
      std::make_shared<Setup>(offered->network, offered->options.over(locked.setup->options));
  std::vector<double> drift(setup->drift_sums);

  SwapReport report;
  const int64_t groups = state.streams.size();
  const Handover handover = handover_between(old, next);
  const bool keeps_groups = old.is_stateful && next.is_stateful && !handover.obstacle;
  if (keeps_groups) report.kept = std::min(groups, setup->options.max_groups.value_or(groups));
  report.lost = groups - report.kept;
  if (report.kept > 0) report.notes = notes_on_kept_rows(old, next);
  if (next.is_stateful && !old.is_stateful) {
    report.notes.emplace_back("the old plan kept no rows, so every window starts empty");
  } else if (report.lost > 0 && next.is_stateful) {
    report.notes.push_back(handover.obstacle ? *handover.obstacle + ", so every window starts empty"
                                             : "the idlest groups are past the new maxgroups");
  }
  check_fits_in_memory(
      static_cast<double>(next.group_sizes.bytes()) * static_cast<double>(report.kept),
      "the groups' state");
  const bool is_same = &old == &next;
  if (is_same && report.lost == 0) report.notes.clear();

  Group* first_kept = keeps_groups ? state.streams.idlest() : nullptr;
  for (int64_t i = 0; first_kept && i < report.lost; ++i) first_kept = first_kept->by_recency.later;
  if (keeps_groups && !has_same_layout(old, next, handover)) {
    histories.reserve(report.kept);
    for (const Group* group = first_kept; group; group = group->by_recency.later) {
      histories.push_back(rearranged(old, next, handover, *group));
    }
  }

  // Nothing fails from here on.
  if (!keeps_groups) {
    std::swap(state.streams, dropped);
    state.key_types.clear();
    state.clock = {};
  }
  while (state.streams.idlest() != first_kept) state.streams.forget(*state.streams.idlest());
  auto history = histories.begin();
  for (Group* group = first_kept; group && !is_same; group = group->by_recency.later) {
    group->is_stale = true;
    state.streams.enqueue(*group);
    if (history == histories.end()) continue;
    std::swap(group->history, history->history);
    group->rows = history++->rows;
  }
  state.drift = std::move(drift);
  ++state.counts.swaps;
  retired = std::exchange(locked.setup, std::move(setup));
  return report;
}

}  // namespace kiln::plan
