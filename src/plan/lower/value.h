// What lowering knows of a tensor that passes between modules.
#pragma once

#include "tensor/aten.h"

namespace kiln::plan {

using Dims = std::vector<int64_t>;

struct Value {
  int64_t rank() const { return std::ssize(sizes); }
  // From a dimension that may count from the end.
  int64_t dim(int64_t given) const { return c10::maybe_wrap_dim(given, rank()); }
  bool is_streamed() const { return time_dim >= 0; }
  // How much of a dimension the buffer holds for one input, and how much in all.
  int64_t held(int64_t dimension) const { return dimension == time_dim ? 1 : sizes[dimension]; }
  int64_t count() const;
  Dims held_sizes() const;
  // With the batch's stride at its own place.
  Dims strides() const;
  // Whether memory is already as it would be in this order.
  bool lies_as(const Dims& wanted) const;
  // The present order, with these dimensions moved to its end.
  Dims ending_with(const Dims& last) const;
  // Every dimension but the batch, in turn.
  Dims plain_order() const;
  // Each held element's place in the buffer, as longs.
  Tensor places() const;

  int buffer = -1;
  Dims sizes;  // as the module sees them, with 1 for the batch
  // The dimensions as they lie in memory, outermost first. The batch is outside them all.
  Dims order;
  int64_t batch_dim = 0;
  // In a stream, the buffer holds only the newest step of this dimension: see Builder::recent.
  int64_t time_dim = -1;
  bool is_index = false;
  bool has_zeros = false;  // many, as after a relu
};

using Values = std::vector<Value>;

// With no buffer yet, in plain order.
Value value_of_size(Dims sizes, int64_t batch_dim = 0);

}  // namespace kiln::plan
