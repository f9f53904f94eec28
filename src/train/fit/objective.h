// The loss of a batch of encoded rows.
#pragma once

#include "args/option_values.h"
#include "encoding/encoding.h"
#include "train/model.h"

namespace kiln::train {

// A custom loss function, used in place of the model's loss.
struct CustomLoss {
  // Returns one number, or one or more for each row.
  std::function<Tensor(const Tensor& output, const Tensor& target)> function;
  std::string source;  // identifies the function, so that `resume` can detect a change
};

// The running sums for a weighted mean of the loss over many batches.
struct LossSum {
  double total = 0, weight = 0;
};

// Each `batch` must come from data::Examples::batch.
class Objective {
 public:
  Objective(const data::Encoding& encoding, nn::ModulePointer module,
            std::optional<CustomLoss> own);

  BatchLoss operator()(const data::Batch& batch, const Tensor& outputs) const;
  // The mean loss of an ensemble's members. `outputs` are batch x member x output.
  BatchLoss of_members(const data::Batch& batch, const Tensor& outputs) const;
  // Whether the loss of some target may be 0%0, because all its classes in the batch have weight 0
  // or are ignored. Always true with the option `partial`.
  bool has_weightless_part(const data::Batch& batch) const;

  // How many LossSums `add_to` needs: targets whose classes may be weighted need one each.
  size_t sum_count() const;
  // Adds a batch to the running sums. `loss` is what this objective returned for the batch.
  void add_to(std::vector<LossSum>& sums, const data::Batch& batch, const Tensor& outputs,
              const BatchLoss& loss) const;

  bool is_custom() const { return own_.has_value(); }
  // Whether the loss is a statistic of a whole batch, such as a correlation or a Sharpe ratio.
  bool compares_rows() const;
  uint64_t fingerprint() const;

 private:
  struct Part {
    Tensor output, target;
  };

  std::vector<Part> parts_of(const Tensor& outputs, const Tensor& targets) const;
  BatchLoss of_part(const Tensor& output, const Tensor& target, const Tensor& weights) const;
  BatchLoss of_known(const Tensor& output, const Tensor& target, const Tensor& weights) const;
  Tensor value_of(const Tensors& inputs) const;
  Tensor target_weights(const Tensor& target) const;

  const data::Encoding& encoding_;
  const nn::ModulePointer module_;  // the loss module; null with a custom loss
  const std::optional<CustomLoss> own_;
  // For weighted rows: a copy of the loss module with the reduction "none".
  nn::ModulePointer unreduced_;
  bool sums_each_row_ = false;
};

nn::Loss loss_named(std::string_view name, const args::NamedValues& options = {});

// How a loss interprets the network's outputs: as logits, class scores, quantiles and so on.
data::Output output_of_loss(const nn::Module& loss);
// The loss's quantile levels. Empty unless output_of_loss is Output::quantiles.
std::vector<double> quantiles_of_loss(const nn::Module& loss);

// Runs the module, and returns its first result as batch x output. Fails with the shape that the
// targets need if the result has another.
Tensor outputs_for(nn::Module& module, const data::Encoding& encoding, Tensors inputs);

// As outputs_for, with a second tensor of batch x member x output if the module is an ensemble.
Tensors training_outputs_for(nn::Module& module, const data::Encoding& encoding, Tensors inputs);

// The dtype for encoded inputs: float, or double if the module can use the extra precision.
at::ScalarType input_dtype(const nn::Module& module);

}  // namespace kiln::train
