#include "train/fit/pass.h"

#include "train/distributed/replica.h"

namespace kiln::train {

Pass::Pass(const Objective& objective, Scores scores)
    : objective(objective), scores(std::move(scores)), losses(objective.sum_count()) {}

void Pass::count(const data::Examples& examples) {
  rows += examples.counts;
  fingerprint += examples.fingerprint();
}

void Pass::add(const data::Batch& batch, const Tensor& outputs, const BatchLoss& loss) {
  objective.add_to(losses, batch, outputs, loss);
  scores.add(outputs, batch.targets);
}

void Pass::all_reduce(World& world) {
  if (world.is_alone()) return;
  const data::Communicator peers = peers_in(world, "the end of a pass");
  data::Packer own;
  own.put(std::exchange(rows, {}));
  own.put(std::exchange(fingerprint, 0));
  for (LossSum& sum : losses) own.put(std::exchange(sum, {}));
  for (const std::string& bytes : peers.gather(own.bytes)) {
    data::Unpacker other(bytes);
    rows += other.get<data::RowCounts>();
    fingerprint += other.get<uint64_t>();
    for (LossSum& sum : losses) {
      const auto part = other.get<LossSum>();
      sum = {sum.total + part.total, sum.weight + part.weight};
    }
  }
  scores.all_reduce(peers);
}

double Pass::mean_loss() const {
  double total = 0;
  for (const LossSum& sum : losses) total += sum.total / sum.weight;
  return total / static_cast<double>(losses.size());
}

void Pass::report(std::vector<double>& figures) {
  figures.push_back(mean_loss());
  std::ranges::copy(scores.finish(), std::back_inserter(figures));
}

void check_has_rows(const data::RowCounts& rows, std::string_view purpose) {
  if (rows.used > 0) return;
  fail("no row is left to ", purpose, " on: ", rows.skipped,
       " have a null or new target or weight 0, ", rows.dropped, " a null feature, and ",
       rows.early, " too few rows before them in their group");
}

}  // namespace kiln::train
