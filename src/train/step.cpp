#include "train/step.h"

#include <c10/util/ScopeExit.h>

#include "nn/size_inference.h"
#include "train/replay.h"
#include "train/upload.h"

namespace kiln::train {
namespace {

Tensors gradients_held_by(const optim::Optimizer& optimizer) {
  Tensors gradients;
  for (const Tensor& parameter : optimizer.parameters()) {
    if (parameter.grad().defined()) gradients.push_back(parameter.grad());
  }
  return gradients;
}

void scale_gradients(const optim::Optimizer& optimizer, double factor) {
  const at::NoGradGuard no_grad;
  const Tensors gradients = gradients_held_by(optimizer);
  if (factor != 1 && !gradients.empty()) at::_foreach_mul_(gradients, factor);
}

bool is_finite_number(const Tensor& number) {
  return std::isfinite(std::abs(number.item<c10::complex<double>>()));
}

void copy_each(const Tensors& targets, const Tensors& sources) {
  const at::NoGradGuard no_grad;
  for (size_t i = 0; i < targets.size(); ++i) targets[i].copy_(sources[i]);
}

// A module may overwrite its input, and a line search runs it again.
data::Batch with_copied_inputs(data::Batch batch) {
  const at::AutoGradMode gradients(true);
  for (Tensor& input : batch.inputs) {
    if (input.defined()) input = input.clone();
  }
  return batch;
}

void with_rates_scaled(optim::Optimizer& optimizer, double factor, c10::function_ref<void()> run) {
  if (factor == 1) return run();
  const auto rate_of = [&](size_t group) -> double& {
    return optimizer.rule().learning_rate(optimizer.groups[group].options);
  };
  c10::SmallVector<double, 4> rates;
  for (size_t group = 0; group < optimizer.groups.size(); ++group) {
    rates.push_back(std::exchange(rate_of(group), rate_of(group) * factor));
  }
  const auto put_back = c10::make_scope_exit([&] {
    for (size_t group = 0; group < rates.size(); ++group) rate_of(group) = rates[group];
  });
  run();
}

}  // namespace

Step::Step(const Model& model, Job job)
    : model_(model),
      job_(std::move(job)),
      device_(model.device()),
      precision_(job_.options.precision.value_or("float"), device_),
      accumulate_(job_.options.accumulate.value_or(1)) {
  const optim::Rule& rule = model.optimizer->rule();
  if (rule.minimize && (accumulate_ > 1 || precision_.scales_loss())) {
    fail(rule.name, " measures the loss as it goes, so it cannot be used with ",
         accumulate_ > 1 ? "accumulate" : "the precision half");
  }
  if (!job_.not_finite && job_.options.graph != true) return;
  // Only a running statistic changes as the module runs, and other buffers can be large.
  for (const auto& [name, buffer] : model.module->all_buffers()) {
    if (name.ends_with("running_mean") || name.ends_with("running_var") ||
        name.ends_with("num_batches_tracked")) {
      statistics_.push_back(buffer);
      backups_.push_back(at::empty_like(buffer));
    }
  }
}

Step::~Step() = default;

void Step::begin() {
  model_.optimizer->drop_gradients();
  weight_ = divisor_ = 0;
  loss_.reset();
}

void Step::keep_statistics() { copy_each(backups_, statistics_); }

void Step::restore_statistics() { copy_each(statistics_, backups_); }

Tensors Step::undone_on_failure(c10::function_ref<Tensors()> work) {
  if (batches_ == 0) keep_statistics();
  try {
    return work();
  } catch (...) {
    batches_ = 0;
    restore_statistics();
    throw;
  }
}

// A sum is not finite if any of its terms is not.
Tensor Step::checksum() const {
  Tensors sums = gradients_held_by(*model_.optimizer);
  sums.push_back(loss_);
  for (Tensor& part : sums) {
    part = (part.element_size() < 4 ? part.sum(at::kFloat) : part.sum()).to(device_);
  }
  return at::stack(sums).sum();
}

BatchResult Step::add_gradients(const data::Batch& batch, bool ends, const data::Batch* observed) {
  const at::AutoGradMode gradients(true);
  BatchResult result;
  Tensor loss;
  if (!batch.inputs.empty()) {
    result.outputs = precision_.forward([&] { return job_.forward(batch); });
    const BatchLoss measured = job_.loss(batch, result.outputs);
    loss = measured.value;
    if (!loss.requires_grad()) {
      fail(job_.not_finite ? "the loss depends on no parameter that can be trained"
                           : "the module has no parameter that can be trained");
    }
    result = {std::move(result.outputs), batch.targets, loss.detach(), measured.weight,
              measured.unread_weight};
    if (observed) job_.observe(*observed, result);
  }

  // The gradients are kept as a mean, so the last backward pass leaves nothing to divide.
  const bool is_shared = accumulate_ > 1 || job_.before_backward;
  weight_ += result.weight.value_or(0);
  const double divisor = ends && job_.before_backward ? job_.before_backward(weight_) : weight_;
  if (divisor_ != 0 && divisor != divisor_) {
    scale_gradients(*model_.optimizer, divisor_ / divisor);
    if (loss_.defined()) loss_ = loss_ * (divisor_ / divisor);
  }
  if (weight_ != 0) divisor_ = divisor;

  // A batch whose targets all have weight 0 or are ignored has a mean of 0%0. It adds nothing to
  // other batches, and `fit` takes no step on it alone. `run` steps with gradients of zero.
  if (result.weight == 0 && (is_shared || !is_finite_number(loss))) {
    loss = is_shared || job_.not_finite ? Tensor() : result.outputs.front().sum() * 0;
  }
  if (loss.defined()) {
    const double factor = is_shared && result.weight ? *result.weight / divisor : 1;
    if (factor != 1) loss = loss * factor;
    loss_ = loss_.defined() ? loss_ + loss.detach() : loss.detach();
    (precision_.scales_loss() ? loss * model_.scale->factor : loss).backward();
    // A copy to the host waits for all that was queued before it.
    if (model_.train.settings.sync) loss_.cpu();
  }
  if (!ends) return result;
  if (!loss_.defined()) loss_ = at::zeros({}, device_);
  if (job_.after_backward) job_.after_backward(loss_ = loss_.to(at::kDouble, false, true));
  return result;
}

// Unscales, checks and clips. Says whether the optimizer may use the gradients.
bool Step::settle_gradients() {
  optim::Optimizer& optimizer = *model_.optimizer;
  LossScale& scale = *model_.scale;
  const bool is_scaled = precision_.scales_loss();
  if (is_scaled) scale_gradients(optimizer, 1 / scale.factor);
  if (is_scaled || job_.not_finite) {
    const bool is_finite = is_finite_number(checksum());
    // Once the scale is down to 1, loss scaling cannot be the cause of the overflow.
    const bool may_mend = is_scaled && scale.factor > 1;
    if (!is_finite && job_.not_finite && !(may_mend && is_finite_number(loss_))) {
      optimizer.drop_gradients();
      fail(*job_.not_finite);
    }
    if (is_scaled && (is_finite || may_mend)) scale.update(!is_finite);
    if (!is_finite) return false;
  }
  clip(optimizer, model_.train.settings);
  return true;
}

void Step::update(double rate_factor) {
  if (!settle_gradients()) return;
  with_rates_scaled(*model_.optimizer, rate_factor, [&] { model_.optimizer->step(); });
}

Tensors Step::take(const data::Batch& given, BatchOptions options, bool ends) {
  optim::Optimizer& optimizer = *model_.optimizer;
  const data::Batch batch = uploaded(given, device_);
  if (!optimizer.rule().minimize) {
    if (batches_ == 0) begin();
    BatchResult result = add_gradients(batch, ends, &given);
    if (ends) update(options.rate_factor);
    return std::move(result.outputs);
  }

  // A line search flattens the parameters before it first runs the module, so infer their sizes
  // now.
  if (!batch.inputs.empty() && nn::has_unknown_sizes(*model_.module)) {
    const nn::ForcedMode mode(false, false);
    job_.forward(with_copied_inputs(batch));
  }
  Tensors outputs;
  const data::Batch* unobserved = &given;
  with_rates_scaled(optimizer, options.rate_factor, [&] {
    optimizer.step([&] {
      begin();
      BatchResult result = add_gradients(with_copied_inputs(batch), true, unobserved);
      if (std::exchange(unobserved, nullptr)) outputs = std::move(result.outputs);
      settle_gradients();
      return loss_;
    });
  });
  return outputs;
}

Tensors Step::operator()(const data::Batch& batch, BatchOptions options) {
  const bool ends = options.is_last || batches_ + 1 == accumulate_;
  Tensors outputs;
  precision_.with_kernels([&] {
    if (job_.options.graph == true && options.avoids_graph) {
      finish();
    } else if (job_.options.graph == true) {
      if (!replay_) replay_ = std::make_unique<Replay>(*this);
      if (auto replayed = (*replay_)(batch, options)) {
        outputs = std::move(*replayed);
        return;
      }
      if (replay_->is_captured()) finish();
    }
    outputs = undone_on_failure([&] { return take(batch, options, ends); });
  });
  batches_ = ends ? 0 : batches_ + 1;
  if (options.is_last) finish();
  return outputs;
}

void Step::finish() {
  if (const std::unique_ptr<Replay> replay = std::move(replay_)) replay->catch_up();
}

}  // namespace kiln::train
