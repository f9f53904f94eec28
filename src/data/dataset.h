// Inputs and targets with the same number of rows. Shuffling and batching only change which rows
// are sliced out on demand, so the caller's tensors are never changed.
#pragma once

#include "tensor/aten.h"

namespace kiln::data {

struct Batch {
  Tensors inputs;
  Tensors targets;
  int64_t rows = 0;
};

// A data set's inputs or its targets. `form` is how the user gave them, and how they are returned.
struct Side {
  enum class Form { tensor, vector, dictionary };

  Tensors tensors;
  Form form = Form::tensor;
  std::vector<std::string> keys;
};

class Dataset {
 public:
  Dataset() = default;
  Dataset(Side inputs, Side targets);

  const Side& inputs() const { return inputs_; }
  const Side& targets() const { return targets_; }
  bool empty() const { return inputs_.tensors.empty() && targets_.tensors.empty(); }
  // Fails if the tensors' lengths disagree, as they may later: the caller can still resize them.
  int64_t rows() const;
  int64_t batch_count(int64_t batch_size, bool drop_last) const;

  // The selected batch, or all the rows if none is selected, in the current order.
  Batch current() const;
  int64_t current_rows() const;
  std::optional<int64_t> selected() const;
  void select(int64_t index, int64_t batch_size);
  // Narrows the selected batch to a range of its rows.
  void narrow(int64_t first, int64_t count);
  void select_all() { window_.reset(); }

  // `shuffle` permutes the current order of the rows. Both functions clear the selection.
  void shuffle(const std::optional<at::Generator>& generator);
  void unshuffle();
  // The permutation of the rows, which is undefined if they are not shuffled.
  const Tensor& order() const { return order_; }
  void set_order(Tensor order) { order_ = std::move(order); }

 private:
  struct Window {
    int64_t index, first, count;
  };

  Side inputs_;
  Side targets_;
  Tensor order_;  // undefined until shuffled
  std::optional<Window> window_;
};

// The size that tensors share along a dimension. Fails if they do not. `what` names them.
int64_t common_length(const Tensors& tensors, int64_t dimension, std::string_view what);

// How many batches cover a length.
int64_t batches_in(int64_t length, int64_t batch_size);

Tensor permutation(int64_t length, const std::optional<at::Generator>& generator);
// index_select, after checking that the copy fits in memory.
Tensor picked(const Tensor& tensor, int64_t dimension, const Tensor& indices);

}  // namespace kiln::data
