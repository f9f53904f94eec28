// The metrics of `run`: what one pass over the training or the test data reports.
#pragma once

#include "tensor/aten.h"
#include "tensor/named_tensors.h"

namespace kiln::train {

struct BatchResult {
  Tensors outputs;
  Tensors targets;
  Tensor loss;  // one number
  // The batch's weight in the mean loss. Empty if the loss's reduction is a sum.
  std::optional<double> weight;
  Tensor unread_weight;  // see BatchLoss
};

// One metric's accumulator: a running total, or a tensor for each batch.
struct Gathered {
  Tensor total;                  // a float, on the device of the batches
  std::optional<double> weight;  // what the total is divided by
  Tensors parts;
};

struct Metric;

std::vector<std::string> metric_names();

class Metrics {
 public:
  explicit Metrics(const std::vector<std::string>& names);

  bool need_loss() const;
  void add(const BatchResult& batch);
  NamedTensors finish() const;

 private:
  std::vector<const Metric*> metrics_;
  std::vector<Gathered> gathered_;
  at::ScalarType loss_type_ = at::kFloat;
};

}  // namespace kiln::train
