// Inputs and targets with the same number of rows. Shuffling and batching only change which rows
// are cut from them on demand, so the caller's tensors are never changed.
#pragma once

#include "tensor/aten.h"

namespace kiln::data {

struct Batch {
  Tensors inputs;
  Tensors targets;
  int64_t rows = 0;
};

// The inputs or the targets, with the form they came in, which is the form they are read back in.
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
  // Fails if the tensors disagree, as they can come to do: the caller shares them.
  int64_t rows() const;
  int64_t batch_count(int64_t batch_size, bool drop_last) const;

  // The batch selected, or else all the rows, in their present order.
  Batch current() const;
  int64_t current_rows() const;
  std::optional<int64_t> selected() const;
  void select(int64_t index, int64_t batch_size);
  // Keeps only a part of the batch selected.
  void narrow(int64_t first, int64_t count);
  void select_all() { window_.reset(); }

  // Permutes the present order of the rows. Both select all of them.
  void shuffle(const std::optional<at::Generator>& generator);
  void unshuffle();
  // Undefined for the order that the rows came in.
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
// A copy of the slices at some indices of a dimension.
Tensor picked(const Tensor& tensor, int64_t dimension, const Tensor& indices);

}  // namespace kiln::data
