#include "train/fit/lone_row.h"

#include "tensor/random_state.h"
#include "train/distributed/replica.h"

namespace kiln::train {
namespace {

// One row is enough if it has several values in each channel, as a window or an image does. Only
// running the network tells, so a copy is run.
bool fails_to_train_on(nn::Module& module, Tensors inputs) {
  const tensor::RandomStateGuard kept;
  const nn::ForcedMode mode(true, false);
  const nn::ModulePointer copy = module.clone();
  for (Tensor& input : inputs) input = input.clone();
  try {
    nn::run(*copy, std::move(inputs));
    return false;
  } catch (const Error&) {
    return true;
  }
}

void put_before(const Tensors& first, Tensors& rest) {
  for (size_t i = 0; i < rest.size(); ++i) {
    if (rest[i].defined()) rest[i] = at::cat({first[i], rest[i]});
  }
}

}  // namespace

bool LoneRow::holds_back(data::Batch row) {
  if (waiting_) return false;  // the two make a batch
  if (!needs_two_rows_) {
    needs_two_rows_ = normalizes_by_batch(module_) && fails_to_train_on(module_, row.inputs);
  }
  if (*needs_two_rows_) waiting_ = std::move(row);
  return is_waiting();
}

data::Batch LoneRow::joined_to(data::Batch batch) {
  if (!waiting_ || batch.rows == 0) return batch;
  put_before(waiting_->inputs, batch.inputs);
  put_before(waiting_->targets, batch.targets);
  ++batch.rows;
  waiting_.reset();
  return batch;
}

}  // namespace kiln::train
