#include "plan/replay.h"

#include <cstring>

#include "plan/batch.h"

namespace kiln::plan {
namespace {

void run_kept_rows(const Network& network, Group& group) {
  const RowEncoder* encoder = network.encoder.get();
  Batch batch(network, network.history.layout().rows);
  std::vector<double> numbers(encoder ? encoder->observed() : 0);
  const auto discard = [](int64_t, int64_t) {};
  network.history.each_row(group, [&](Row row, RowHistory::Part part) {
    if (encoder) {
      data::RowState state = encoder->read(row, numbers.data(), /*allows_nulls=*/true);
      state = encoder->fill_and_difference(state, numbers.data(), group.latest.data());
      if (state != data::RowState::usable || part != RowHistory::Part::window) return;
      encoder->write(row, numbers.data(), batch.input(0), batch.indices());
    }
    for (size_t port = 0; !encoder && port < network.interface.inputs.size(); ++port) {
      const data::Column& kept = row.columns[port];
      std::memcpy(batch.input(port), kept.items, kept.width * sizeof(float));
    }
    batch.add(0, &group, discard);
  });
  batch.run(discard);
}

}  // namespace

void replay_history(const Network& network, Streams& streams, Group& group) {
  group.state = std::vector<float>(network.group_sizes.state);
  group.latest = std::vector<double>(network.group_sizes.latest, NAN);
  group.ticks = 0;
  group.is_stale = false;
  if (!network.executable.can_prepare()) streams.dequeue(group);
  try {
    run_kept_rows(network, group);
  } catch (...) {
    std::ranges::fill(group.state, 0);
    std::ranges::fill(group.latest, NAN);
    std::ranges::fill(group.history, 0);
    group.ticks = group.rows = 0;
    throw;
  }
}

}  // namespace kiln::plan
