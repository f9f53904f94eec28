#include "train/distributed/shares.h"

#include <algorithm>
#include <numeric>

namespace kiln::train {
namespace {

// How many of the first `taken` rows of all are this rank's. It never falls as `taken` rises, and
// the ranks' answers add up to it.
int64_t own_rows_among(int64_t taken, int64_t all, const std::vector<int64_t>& held, int rank) {
  __extension__ using Wide = __int128;
  for (int other = 0;; ++other) {
    const int64_t part = all == 0 ? 0 : static_cast<int64_t>(Wide{taken} * held[other] / all);
    if (other == rank) return part;
    taken -= part;
    all -= held[other];
  }
}

}  // namespace

Share share_of(int64_t rows, int rank, int ranks, bool avoids_one) {
  const int64_t takers = avoids_one ? std::clamp<int64_t>(rows / 2, 1, ranks) : ranks;
  if (rank >= takers) return {rows, 0};
  const int64_t spare = rows % takers;
  return {rank * (rows / takers) + std::min<int64_t>(rank, spare),
          rows / takers + (rank < spare ? 1 : 0)};
}

std::vector<Share> shares_of_own_rows(const std::vector<int64_t>& rows_held, int rank,
                                      int64_t batch_size, bool avoids_one) {
  const int64_t all = std::reduce(rows_held.begin(), rows_held.end());
  const int64_t own = rows_held[rank];
  std::vector<Share> shares;
  for (int64_t taken = 0, first = 0; taken < all; first += shares.back().count) {
    taken += std::min(batch_size, all - taken);
    int64_t end = std::max(first, own_rows_among(taken, all, rows_held, rank));
    // A single row waits for the next batch, or if it is the last, joins this one.
    if (avoids_one && end > first && own - end == 1) end = own;
    if (avoids_one && end - first == 1 && end < own) end = first;
    shares.push_back({first, end - first});
  }
  return shares;
}

}  // namespace kiln::train
