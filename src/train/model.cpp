#include "train/model.h"

#include <c10/util/ScopeExit.h>

#include "nn/inference.h"
#include "nn/kind.h"
#include "optim/gradients.h"

namespace kiln::train {
namespace {

BatchResult module_result(const Model& model, const data::Batch& batch) {
  BatchResult result{nn::run(*model.module, batch.inputs), batch.targets};
  if (result.outputs.empty() || !std::ranges::all_of(result.outputs, &Tensor::defined)) {
    fail("the module gave an undefined output");
  }
  return result;
}

// Adds the loss to a result that has its outputs and targets, and returns it with its graph.
Tensor measure_loss(nn::Module& loss, int64_t rows, BatchResult& result) {
  if (result.targets.empty()) fail("the loss needs targets, and the data has none");
  Tensors inputs{result.outputs.front()};
  for (const Tensor& target : result.targets) {
    inputs.push_back(target.defined() ? target.to(inputs.front().device()) : target);
  }
  Tensor value = loss.forward(inputs).front();
  if (value.dim() > 0) value = value.mean();

  const nn::Kind& kind = loss.kind();
  result.loss = value.detach();
  if (!kind.sums || !kind.sums(loss)) {
    result.weight = kind.batch_weight ? kind.batch_weight(loss, inputs) : static_cast<double>(rows);
  }
  return value;
}

// Gives `visit` each of this task's batches, with the state that it returned for the one before if
// `hidden` is set. Meanwhile `shown` has that batch selected, for callbacks to read.
void for_each_batch(Phase phase, Phase& shown,
                    const std::function<Tensors(const data::Batch&)>& visit) {
  const auto put_back = c10::make_scope_exit([&shown, kept = shown.data] { shown.data = kept; });
  Tensors state;
  for (phase.data.select_all(); phase.advance();) {
    shown.data = phase.data;
    data::Batch batch = phase.current();
    batch.inputs.insert(batch.inputs.end(), state.begin(), state.end());
    const Tensors outputs = visit(batch);
    if (!phase.settings.hidden) continue;
    state.clear();
    for (const Tensor& part : outputs | std::views::drop(1)) state.push_back(part.detach());
  }
}

}  // namespace

void Model::check() const {
  const Tensors own = module->all_parameters().tensors();
  const Tensors optimized = optimizer->parameters();
  const auto same = [](const Tensor& a, const Tensor& b) { return a.is_same(b); };
  if (!own.empty() && std::ranges::find_first_of(own, optimized, same) == own.end()) {
    fail("the optimizer holds none of the module's parameters: make it with opt(type;module)");
  }
}

BatchResult backward(const Model& model, const data::Batch& batch) {
  const at::AutoGradMode gradients(true);
  BatchResult result = module_result(model, batch);
  const Tensor loss = measure_loss(*model.loss.module, batch.rows, result);
  if (!loss.requires_grad()) fail("the module has no parameter that can be trained");
  loss.backward();
  // A copy to the host waits for all that was queued before it.
  if (model.train.settings.sync) result.loss.cpu();
  return result;
}

Tensors clip(const optim::Optimizer& optimizer, const Settings& settings) {
  if (settings.clipvalue) optim::clip_values(optimizer.parameters(), *settings.clipvalue);
  if (!settings.clipnorm) return {};
  const double limit = settings.clipnorm->front();
  const double order = settings.clipnorm->back();
  if (!settings.clipgroup) return {optim::clip_norm(optimizer.parameters(), limit, order)};
  Tensors norms;
  norms.reserve(optimizer.groups.size());
  for (const optim::Group& group : optimizer.groups) {
    norms.push_back(optim::clip_norm(group.tensors(), limit, order));
  }
  return norms;
}

void train_step(const Model& model, const data::Batch& batch, const Observer& observe) {
  // A line search lays all the parameters end to end before it first runs the module.
  if (model.optimizer->rule().minimize && nn::has_unknown_sizes(*model.module)) {
    const nn::ForcedMode mode(false, false);
    nn::run(*model.module, batch.inputs);
  }
  bool observed = false;
  model.optimizer->step([&] {
    model.optimizer->drop_gradients();
    const BatchResult result = backward(model, batch);
    if (!std::exchange(observed, true)) observe(result);
    clip(*model.optimizer, model.train.settings);
    return result.loss;
  });
}

NamedTensors run_pass(Model& model, PhaseOf which, std::optional<data::Dataset> data) {
  const Model own = model;
  Phase phase = own.*which;
  if (data) phase.data = std::move(*data);
  phase.check_has_batches();
  if (phase.training) own.check();
  phase.restart();

  const nn::ForcedMode mode(phase.training, phase.training);
  Metrics metrics(phase.settings.metrics);
  for_each_batch(phase, model.*which, [&](const data::Batch& batch) {
    Tensors outputs;
    const auto observe = [&](const BatchResult& result) {
      if (phase.settings.hidden && result.outputs.size() < 2) {
        fail("hidden is set, but the module gives no state after its output");
      }
      metrics.add(result);
      outputs = result.outputs;
    };
    if (phase.training) {
      train_step(own, batch, observe);
    } else {
      BatchResult result = module_result(own, batch);
      if (metrics.need_loss()) measure_loss(*own.loss.module, batch.rows, result);
      observe(result);
    }
    return outputs;
  });
  NamedTensors results = metrics.finish();
  (model.*which).data = std::move(phase.data);
  (model.*which).generator = std::move(phase.generator);
  return results;
}

void forward_pass(Model& model) {
  const Model own = model;
  own.train.check_has_batches();
  const nn::ForcedMode mode(true, false);
  for_each_batch(own.train, model.train,
                 [&](const data::Batch& batch) { return module_result(own, batch).outputs; });
}

}  // namespace kiln::train
