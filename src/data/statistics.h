// Summaries of a column's numbers, which can be gathered in parts and merged.
#pragma once

#include <span>

#include "data/peers.h"

namespace kiln::data {

// A running mean and variance that lose no precision to a large mean (Chan's parallel algorithm).
struct Moments {
  double count = 0, mean = 0, squares = 0;

  void add(std::span<const double> numbers);
  void merge(const Moments& other);
  double deviation() const;
  // False if the deviation is only rounding error, which scaling would magnify.
  bool varies() const;
};

// Keeps every number up to `most_kept`, and after that a random sample of at least about half as
// many. The same numbers in the same order give the same sample.
class Sample {
 public:
  static constexpr size_t most_kept = 1 << 17;

  // A bound on the memory used after this many numbers. A vector's capacity may be twice its size.
  static double most_bytes(int64_t numbers) {
    return 2.0 * sizeof(Kept) * std::min<double>(numbers, most_kept);
  }

  void add(std::span<const double> numbers);
  void pack(Packer& packer) const;
  // `shift` is added to the other's numbers.
  void merge(Unpacker& other, double shift);
  std::vector<double> sorted() const;

 private:
  struct Kept {
    double number;
    uint64_t priority;  // random; the number is kept while this is at most `highest_priority_`
  };

  void keep(Kept item);

  std::vector<Kept> kept_;
  uint64_t seen_ = 0, highest_priority_ = UINT64_MAX;
};

// By linear interpolation, as NumPy's default is. There must be at least one number.
double quantile_of(std::span<const double> sorted, double share);

// The interquartile range or, if that is 0, the first nonzero range of the middle 3/4, 7/8, and so
// on.
double robust_range(std::span<const double> sorted);

}  // namespace kiln::data
