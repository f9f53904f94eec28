// Which rows of a batch each rank takes.
#pragma once

#include <cstdint>
#include <vector>

namespace kiln::train {

struct Share {
  int64_t first, count;
};

// This rank's even share of rows that every rank holds. With `avoids_one`, fewer ranks take part
// rather than have a single row each, which batch normalisation cannot train on.
Share share_of(int64_t rows, int rank, int ranks, bool avoids_one = false);

// For ranks that each hold rows of their own: this rank's share of each batch. A batch draws on the
// ranks in proportion to what they hold, so that all run out together.
std::vector<Share> shares_of_own_rows(const std::vector<int64_t>& rows_held, int rank,
                                      int64_t batch_size, bool avoids_one);

}  // namespace kiln::train
