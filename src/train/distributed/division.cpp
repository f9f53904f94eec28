#include "train/distributed/division.h"

#include <c10/util/flat_hash_map.h>

#include <numeric>

namespace kiln::train {
namespace {

std::vector<int32_t> shuffled(const std::vector<int32_t>& items) {
  const Tensor order = at::randperm(std::ssize(items), at::kLong);
  const int64_t* place = order.const_data_ptr<int64_t>();
  std::vector<int32_t> result(items.size());
  for (int32_t& item : result) item = items[*place++];
  return result;
}

std::vector<data::Rows> whole_batches(data::Rows rows, size_t size, bool avoids_one) {
  const size_t spare = size > 1 && avoids_one ? 1 : 0;
  std::vector<data::Rows> batches;
  for (; !rows.empty(); rows = rows.subspan(batches.back().size())) {
    batches.push_back(rows.size() - spare <= size ? rows : rows.first(size));
  }
  return batches;
}

data::Rows part_of(data::Rows rows, Share share) { return rows.subspan(share.first, share.count); }

}  // namespace

std::vector<std::vector<int32_t>> rows_by_key(const data::Examples& examples, data::Rows rows) {
  std::vector<std::vector<int32_t>> all;
  ska::flat_hash_map<int64_t, size_t, DataHash> places;
  for (const int32_t row : rows) {
    const auto [entry, is_new] =
        places.emplace(examples.batch_keys.const_data_ptr<int64_t>()[row], all.size());
    (is_new ? all.emplace_back() : all[entry->second]).push_back(row);
  }
  return all;
}

int64_t Sharding::rounds() const {
  return data::batches_in(source_.chunk_count(data::Use::training), world_.size());
}

void Sharding::each_round(Replica& replica, bool shuffles,
                          c10::function_ref<bool(int64_t, const Shard&)> visit) const {
  // Shuffles that must match on all ranks are drawn before each rank gets its own seed.
  broadcast_random_state(world_);
  if (!source_.is_chunked()) {
    const auto examples = source_.load(data::Use::training, 0);
    const std::vector<int32_t> order = shuffles ? shuffled(examples->rows) : examples->rows;
    replica.seed_by_rank();
    visit(0, {*examples, order, world_.is_root()});
    return;
  }
  std::vector<int32_t> chunks(source_.chunk_count(data::Use::training));
  std::iota(chunks.begin(), chunks.end(), 0);
  if (shuffles && chunks.size() > 1) chunks = shuffled(chunks);
  replica.seed_by_rank();
  for (int64_t round = 0; round < rounds(); ++round) {
    const int64_t place = round * world_.size() + world_.rank();
    const auto examples = place < std::ssize(chunks)
                              ? source_.load(data::Use::training, chunks[place])
                              : std::make_shared<const data::Examples>();
    const std::vector<int32_t> order = shuffles ? shuffled(examples->rows) : examples->rows;
    if (!visit(round, {*examples, order, true})) return;
  }
}

std::vector<data::Rows> Sharding::batches_of(data::Rows rows, int64_t size, bool avoids_one) const {
  std::vector<data::Rows> parts;
  if (world_.is_alone() || !source_.is_chunked()) {
    parts = whole_batches(rows, size, avoids_one);
    for (data::Rows& part : parts) {
      part = part_of(part, share_of(std::ssize(part), world_.rank(), world_.size(), avoids_one));
    }
    return parts;
  }
  std::vector<int64_t> held;
  for (const auto& numbers : world_.barrier("a chunk", {static_cast<double>(rows.size())})) {
    held.push_back(static_cast<int64_t>(numbers[0]));
  }
  for (const Share share : shares_of_own_rows(held, world_.rank(), size, avoids_one)) {
    parts.push_back(part_of(rows, share));
  }
  return parts;
}

std::vector<data::Rows> Sharding::whole_batches_of(
    const std::vector<std::vector<int32_t>>& all) const {
  std::vector<data::Rows> own;
  if (source_.is_chunked()) {
    own.assign(all.begin(), all.end());
    for (const auto& numbers : world_.barrier("a chunk", {static_cast<double>(all.size())})) {
      own.resize(std::max(own.size(), static_cast<size_t>(numbers[0])));
    }
    return own;
  }
  for (size_t i = world_.rank(); i < all.size(); i += world_.size()) own.emplace_back(all[i]);
  own.resize(data::batches_in(std::ssize(all), world_.size()));
  return own;
}

void Sharding::each_shard(data::Use use, c10::function_ref<void(const Shard&)> visit) const {
  if (source_.keeps(use)) {
    const auto examples = source_.load(use, 0);
    if (examples->batch_keys.defined()) {
      std::vector<int32_t> own;
      std::ranges::copy_if(examples->rows, std::back_inserter(own), [&](int32_t row) {
        const auto key = static_cast<uint64_t>(examples->batch_keys.const_data_ptr<int64_t>()[row]);
        return std::cmp_equal(key % world_.size(), world_.rank());
      });
      return visit({*examples, own, world_.is_root()});
    }
    const Share share = share_of(std::ssize(examples->rows), world_.rank(), world_.size());
    return visit({*examples, part_of(examples->rows, share), world_.is_root()});
  }
  for (int64_t chunk = world_.rank(); chunk < source_.chunk_count(use); chunk += world_.size()) {
    const auto examples = source_.load(use, chunk);
    visit({*examples, examples->rows, true});
  }
}

}  // namespace kiln::train
