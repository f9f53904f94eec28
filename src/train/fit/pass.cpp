#include "train/fit/pass.h"

#include "train/distributed/replica.h"

namespace kiln::train {

void Pass::count(const data::Examples& examples) {
  rows += std::ssize(examples.rows);
  skipped += examples.skipped;
  dropped += examples.dropped;
  early += examples.early;
}

void Pass::add(const data::Batch& batch, const Tensor& outputs, const BatchLoss& loss) {
  const Tensor& weights = batch.targets[1];
  const double factor = loss.weight.value_or(1);
  if (factor > 0) total += loss.value.item<double>() * factor;
  weight += weights.defined() ? weights.sum().item<double>()
                              : loss.weight.value_or(static_cast<double>(batch.rows));
  scores.add(outputs, batch.targets[0], weights);
}

void Pass::pool(World& world) {
  if (world.is_alone()) return;
  const data::Peers peers = peers_in(world, "the end of a pass");
  const auto sums = std::tie(total, weight, rows, skipped, dropped, early);
  data::Packer own;
  std::apply([&](auto&... sum) { (own.put(std::exchange(sum, 0)), ...); }, sums);
  for (const std::string& bytes : peers.gather(own.bytes)) {
    data::Unpacker other(bytes);
    std::apply([&]<class... Sum>(Sum&... sum) { ((sum += other.get<Sum>()), ...); }, sums);
  }
  scores.pool(peers);
}

void Pass::check_has_rows(std::string_view purpose) const {
  if (rows > 0) return;
  fail("no row is left to ", purpose, " on: ", skipped, " have a null or new target, ", dropped,
       " a null feature, and ", early, " too few rows before them in their group");
}

void Pass::report(std::vector<double>& figures) {
  figures.push_back(total / weight);
  std::ranges::copy(scores.finish(), std::back_inserter(figures));
}

}  // namespace kiln::train
