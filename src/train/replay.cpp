#include "train/replay.h"

#include <c10/util/ScopeExit.h>

#include "tensor/deferred_checks.h"
#include "train/upload.h"

namespace kiln::train {
namespace {

constexpr size_t most_unobserved = 32;

Tensors end_to_end(const data::Batch& batch) {
  Tensors all = batch.inputs;
  all.insert(all.end(), batch.targets.begin(), batch.targets.end());
  return all;
}

BatchResult with_weight_read(BatchResult result) {
  if (result.unread_weight.defined()) result.weight = result.unread_weight.item<double>();
  return result;
}

}  // namespace

Step::Replay::Replay(Step& step) : step_(step), graph_(step.device_) {
  if (auto reason = standing_obstacle()) graph_.rule_out(std::move(*reason));
}

Step::Replay::~Replay() {
  try {
    if (update_) update_->store_counts();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The next use of the GPU reports the same failure.
  }
}

std::optional<std::string> Step::Replay::standing_obstacle() const {
  const Model& model = step_.model_;
  const optim::Rule& rule = model.optimizer->rule();
  if (step_.job_.loss_calls_q || model.module->calls_q()) return "the step calls q";
  if (!rule.fused) return text(rule.name, " has no fused kernel");
  if (step_.accumulate_ > 1) return "accumulate is set";
  if (step_.precision_.scales_loss()) return "the precision half scales the loss: use bfloat16";
  if (model.train.settings.sync) return "sync is set";
  if (step_.job_.before_backward || step_.job_.after_backward) return "several processes train";
  return std::nullopt;
}

Tensors Step::Replay::warm_up(const data::Batch& given, const data::Batch& batch,
                              BatchOptions options) {
  BatchResult result;
  step_.begin();
  failed_ = at::zeros({}, at::dtype(at::kFloat).device(step_.device_));
  graph_.warm_up(end_to_end(batch), [&] {
    const tensor::DeferredChecks deferred(failed_);
    result = step_.add_gradients(batch, true, nullptr);
  });
  if (failed_.item<float>() != 0) fail_as_eager({given});
  step_.job_.observe(given, with_weight_read(result));
  step_.update(options.rate_factor);
  return std::move(result.outputs);
}

// `failed_` does not say what was wrong, so the batches are run again eagerly, with their checks.
void Step::Replay::fail_as_eager(const std::vector<data::Batch>& batches) {
  step_.model_.optimizer->drop_gradients();
  step_.keep_statistics();
  const auto put_back = c10::make_scope_exit([&] { step_.restore_statistics(); });
  const at::NoGradGuard no_grad;
  for (const data::Batch& given : batches) {
    const data::Batch batch = uploaded(given, step_.device_);
    step_.job_.loss(batch, step_.precision_.forward([&] { return step_.job_.forward(batch); }));
  }
  fail(step_.job_.not_finite.value_or("an index or a probability is out of range"));
}

void Step::Replay::capture(const data::Batch& batch) {
  const optim::OptimizerPointer& optimizer = step_.model_.optimizer;
  if (auto reason = optim::CapturableStep::obstacle(*optimizer)) {
    return graph_.rule_out(std::move(*reason));
  }
  if (std::ranges::any_of(optimizer->parameters(), [&](const Tensor& parameter) {
        return parameter.grad().defined() && parameter.device() != step_.device_;
      })) {
    return graph_.rule_out("the parameters are on several devices");
  }
  update_.emplace(optimizer);
  // The last step's autograd graph is let go, and its gradients' memory freed.
  step_.begin();
  graph_.capture([this, inputs = std::ssize(batch.inputs), rows = batch.rows](const Tensors& all) {
    captured_step({{all.begin(), all.begin() + inputs}, {all.begin() + inputs, all.end()}, rows});
  });
  if (graph_.is_captured()) return;
  update_.reset();
  result_ = {};
}

void Step::Replay::captured_step(const data::Batch& batch) {
  optim::Optimizer& optimizer = *step_.model_.optimizer;
  step_.keep_statistics();
  step_.begin();
  const tensor::DeferredChecks deferred(failed_);
  result_ = step_.add_gradients(batch, true, nullptr);
  const at::NoGradGuard no_grad;
  for (Tensor& output : result_.outputs) output = output.detach();
  if (step_.job_.not_finite) failed_.masked_fill_(step_.checksum().isfinite().logical_not(), 1);
  const Tensor has_failed = failed_.ne(0);
  for (size_t i = 0; i < step_.statistics_.size(); ++i) {
    step_.statistics_[i].copy_(at::where(has_failed, step_.backups_[i], step_.statistics_[i]));
  }
  clip(optimizer, step_.model_.train.settings);
  if (update_) update_->run(failed_);
}

Tensors Step::Replay::replay(const data::Batch& given, const data::Batch& batch,
                             BatchOptions options) {
  if (update_) update_->set_rates(options.rate_factor);
  graph_.replay(end_to_end(batch));
  if (update_) update_->mark_changed();

  BatchResult result{result_.outputs, batch.targets, result_.loss.clone(), result_.weight};
  for (Tensor& output : result.outputs) output = output.clone();
  if (result_.unread_weight.defined()) result.unread_weight = result_.unread_weight.clone();
  Tensors outputs = result.outputs;
  unobserved_.emplace_back(given, std::move(result));
  if (unobserved_.size() == most_unobserved) catch_up();
  return outputs;
}

void Step::Replay::catch_up() {
  const auto waiting = std::exchange(unobserved_, {});
  if (waiting.empty()) return;
  if (failed_.item<float>() != 0) {
    const auto batches = waiting | std::views::keys;
    fail_as_eager({batches.begin(), batches.end()});
  }
  for (const auto& [given, result] : waiting) step_.job_.observe(given, with_weight_read(result));
}

std::optional<Tensors> Step::Replay::operator()(const data::Batch& given, BatchOptions options) {
  if (given.inputs.empty()) return std::nullopt;
  const bool fits = graph_.fits(end_to_end(given));
  if (graph_.is_captured() && !fits) return std::nullopt;
  if (fits && graph_.is_warm() && !graph_.is_captured() && !options.is_last) capture(given);
  if (const auto& reason = graph_.obstacle()) {
    if (!std::exchange(step_.has_said_why_, true)) {
      TORCH_WARN("training without a graph: ", *reason);
    }
    return std::nullopt;
  }
  const data::Batch batch = uploaded(given, step_.device_);
  if (graph_.is_captured()) return replay(given, batch, options);
  return step_.undone_on_failure([&] { return warm_up(given, batch, options); });
}

}  // namespace kiln::train
