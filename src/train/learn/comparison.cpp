#include "train/learn/comparison.h"

#include <numeric>

#include "train/fit/epochs.h"

namespace kiln::train {

BlockLosses::BlockLosses(nn::Module& network, const data::Source& source,
                         const data::Encoding& encoding, const Objective& objective) {
  const nn::ForcedMode mode(false, false);
  data::Moments of_constant;
  const int64_t chunks = source.chunk_count(data::Use::validation);
  for (int64_t chunk = 0; chunk < chunks; ++chunk) {
    const auto examples = source.load(data::Use::validation, chunk);
    if (examples->rows.empty()) continue;
    constexpr int64_t blocks = 256;
    const bool needs_many = objective.compares_rows() || objective.is_custom();
    const int64_t size = std::min(
        std::max<int64_t>(std::ssize(examples->rows) * chunks / blocks, needs_many ? 32 : 1),
        examples->inputs->evaluation_batch());
    const auto batches = evaluation_batches(*examples, examples->rows, size);
    Tensors outputs;
    outputs.reserve(batches.size());
    for (const auto& rows : batches) {
      outputs.push_back(outputs_for(network, encoding, examples->inputs->gather(rows)));
    }
    const Tensor constant = at::cat(outputs).mean(0);
    for (size_t i = 0; i < batches.size(); ++i) {
      const data::Batch batch = examples->batch(batches[i]);
      const BatchLoss own = objective(batch, outputs[i]);
      if (own.weight == 0) continue;
      losses_.push_back(own.value.item<double>());
      rows_.push_back(own.weight.value_or(1));
      const Tensor same = constant.expand_as(outputs[i]).contiguous();
      of_constant.merge(
          {.count = rows_.back(), .mean = objective(batch, same).value.item<double>()});
    }
  }
  // R squared means nothing for a loss that can be negative. Kiln's batch-level losses are about as
  // large as a correlation, so they are squared. A negative custom loss is taken to have no signal.
  const double explained = objective.compares_rows() ? std::pow(std::min(mean(), 0.0), 2)
                           : objective.is_custom() && mean() < 0
                               ? 0
                               : (of_constant.mean - mean()) / std::abs(of_constant.mean);
  signal_ = explained > 0 ? std::sqrt(std::min(explained, 1.0)) : 0;
}

double BlockLosses::mean() const {
  return std::transform_reduce(losses_.begin(), losses_.end(), rows_.begin(), 0.0) /
         std::reduce(rows_.begin(), rows_.end());
}

double BlockLosses::lead_over(const BlockLosses& other) const {
  const std::vector<double>& others = other.losses_;
  data::Moments gains;
  for (size_t i = 0; i < std::min(losses_.size(), others.size()); ++i) {
    gains.merge({.count = rows_[i], .mean = others[i] - losses_[i]});
  }
  const double lead = gains.mean / gains.deviation() * std::sqrt(std::ssize(losses_) - 1.0);
  return std::isnan(lead) ? 0 : lead;
}

}  // namespace kiln::train
