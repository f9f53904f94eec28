// The loss of a batch of encoded rows.
#pragma once

#include "args/option_values.h"
#include "encoding/encoding.h"
#include "train/model.h"

namespace kiln::train {

// A caller's loss, in place of the model's.
struct OwnLoss {
  // Gives one number, or some for each row.
  std::function<Tensor(const Tensor& output, const Tensor& target)> function;
  std::string source;  // tells it from another
};

// A mean over many batches.
struct LossSum {
  double total = 0, weight = 0;
};

// A batch is as data::Examples::batch gives it.
class Objective {
 public:
  Objective(const data::Encoding& encoding, nn::ModulePointer module, std::optional<OwnLoss> own);

  BatchLoss operator()(const data::Batch& batch, const Tensor& outputs) const;
  // The mean of the members' losses. Their outputs are batch x member x output.
  BatchLoss of_members(const data::Batch& batch, const Tensor& outputs) const;
  // Whether a target of the batch has only classes that have weight 0 or are ignored.
  bool has_weightless_part(const data::Batch& batch) const;

  // Targets whose classes may be weighted each need a sum of their own.
  size_t sum_count() const;
  // `loss` is what this objective gave for the batch.
  void add_to(std::vector<LossSum>& sums, const data::Batch& batch, const Tensor& outputs,
              const BatchLoss& loss) const;

  bool is_own() const { return own_.has_value(); }
  // Whether the loss is a statistic of a whole batch.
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
  const nn::ModulePointer module_;  // null with a caller's loss
  const std::optional<OwnLoss> own_;
  // For weighted rows: the module without its reduction.
  nn::ModulePointer unreduced_;
  bool sums_each_row_ = false;
};

nn::Loss loss_named(std::string_view name, const args::NamedValues& options = {});

// What a model's loss takes the network's outputs to be.
data::Output output_of_loss(const nn::Module& loss);
// Empty unless that is Output::quantiles.
std::vector<double> quantiles_of_loss(const nn::Module& loss);

// A module's first result as batch x output, or an error that says what the targets call for.
Tensor outputs_for(nn::Module& module, const data::Encoding& encoding, Tensors inputs);

// The same and, if the module is an ensemble, a second tensor of batch x member x output.
Tensors training_outputs_for(nn::Module& module, const data::Encoding& encoding, Tensors inputs);

// Float or double, whichever loses nothing that the module could use.
at::ScalarType input_dtype(const nn::Module& module);

}  // namespace kiln::train
