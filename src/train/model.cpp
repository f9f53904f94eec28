#include "train/model.h"

#include <c10/util/ScopeExit.h>

#include "nn/kind.h"
#include "nn/size_inference.h"
#include "optim/gradients.h"
#include "train/distributed/replica.h"

namespace kiln::train {
namespace {

Tensors module_outputs(const Model& model, const data::Batch& batch) {
  Tensors outputs = nn::run(*model.module, batch.inputs);
  if (outputs.empty() || !std::ranges::all_of(outputs, &Tensor::defined)) {
    fail("the module gave an undefined output");
  }
  return outputs;
}

BatchLoss measure_loss(const Model& model, const data::Batch& batch, const Tensors& outputs) {
  if (batch.targets.empty()) fail("the loss needs targets, and the data has none");
  Tensors inputs{outputs.front()};
  for (const Tensor& target : batch.targets) {
    inputs.push_back(target.defined() ? target.to(inputs.front().device()) : target);
  }
  nn::Module& loss = *model.loss.module;
  Tensor value = loss.forward(inputs).front();
  if (value.dim() > 0) value = value.mean();

  const nn::Kind& kind = loss.kind();
  if (kind.sums && kind.sums(loss)) return {value, std::nullopt};
  return BatchLoss::mean_by(loss, value, inputs, batch.rows);
}

Step::Job model_job(const Model& model, decltype(Step::Job::observe) observe) {
  return {.forward = std::bind_front(module_outputs, std::cref(model)),
          .loss = std::bind_front(measure_loss, std::cref(model)),
          .observe = std::move(observe),
          .options = model.train.settings.step()};
}

// Calls `visit` on each of this task's batches, with the hidden state that it returned for the
// previous batch if `hidden` is set. Meanwhile `shown` has that batch selected, for callbacks to
// read. With several ranks, `visit` gets this rank's share, which has no inputs if it has no rows.
void for_each_batch(Phase phase, Phase& shown,
                    const std::function<Tensors(const data::Batch&, bool is_last)>& visit,
                    const std::function<Share(int64_t rows)>& share_out = {}) {
  const auto put_back = c10::make_scope_exit([&shown, kept = shown.data] { shown.data = kept; });
  Tensors state;
  for (phase.data.select_all(); phase.advance();) {
    if (share_out) {
      const Share share = share_out(phase.data.current_rows());
      phase.data.narrow(share.first, share.count);
      if (share.count == 0) {
        visit({}, phase.is_at_last_batch());
        continue;
      }
    }
    shown.data = phase.data;
    data::Batch batch = phase.current();
    batch.inputs.insert(batch.inputs.end(), state.begin(), state.end());
    const Tensors outputs = visit(batch, phase.is_at_last_batch());
    if (!phase.settings.hidden) continue;
    state.clear();
    for (const Tensor& part : outputs | std::views::drop(1)) state.push_back(part.detach());
  }
}

void check_gives_state(const Phase& phase, const BatchResult& result) {
  if (phase.settings.hidden && result.outputs.size() < 2) {
    fail("hidden is set, but the module gives no state after its output");
  }
}

// Gives every rank the same order of rows, and the same model.
void start_shared_pass(const Model& model, Phase& phase, World& world) {
  std::vector<std::string> shapes;
  for (const data::Side* side : {&phase.data.inputs(), &phase.data.targets()}) {
    for (const Tensor& tensor : side->tensors) shapes.push_back(tensor_summary(tensor));
  }
  world.agree("the data", shapes);
  phase.data.set_order(root_tensor(world, "the order of the rows", phase.data.order()));
  if (nn::has_unknown_sizes(*model.module)) {
    const nn::ForcedMode mode(false, false);
    data::Dataset sample = phase.data;
    sample.select(0, phase.settings.batchsize);
    Tensors inputs = sample.current().inputs;
    for (Tensor& input : inputs) input = input.clone();  // a module may overwrite its input
    nn::run(*model.module, std::move(inputs));
  }
  broadcast_model(world, model);
}

void train_in_world(const Model& model, Phase& phase, Phase& shown, Metrics& metrics,
                    World& world) {
  bool needs_rows = false;
  for (const std::string& name : phase.settings.metrics) {
    if (name.starts_with("hidden")) fail("the metric ", name, " cannot be joined across ranks");
    needs_rows |= !name.ends_with("loss");
  }
  start_shared_pass(model, phase, world);
  Replica replica(world, model);
  replica.seed_by_rank();
  BatchResult own;
  Step step(model,
            replica.shared(model_job(model, [&](const data::Batch&, const BatchResult& result) {
              check_gives_state(phase, result);
              own = result;
            })));
  const auto visit = [&](const data::Batch& batch, bool is_last) {
    Tensors outputs = step(batch, {.is_last = is_last});
    metrics.add(whole_result(world, std::exchange(own, {}), needs_rows));
    return outputs;
  };
  const bool avoids_one = normalizes_by_batch(*model.module);
  for_each_batch(phase, shown, visit, [&](int64_t rows) {
    return share_of(rows, world.rank(), world.size(), avoids_one);
  });
  step.finish();
  replica.finish();
}

}  // namespace

BatchLoss BatchLoss::mean_by(nn::Module& loss, Tensor value, const Tensors& inputs, int64_t rows) {
  const auto weigh = loss.kind().batch_weight;
  const nn::BatchWeight weight = weigh ? weigh(loss, inputs) : static_cast<double>(rows);
  if (const auto* unread = std::get_if<Tensor>(&weight)) return {std::move(value), 1, *unread};
  return {std::move(value), std::get<double>(weight)};
}

void Model::check() const {
  const Tensors own = module->all_parameters().tensors();
  const Tensors optimized = optimizer->parameters();
  const auto same = [](const Tensor& a, const Tensor& b) { return a.is_same(b); };
  if (!own.empty() && std::ranges::find_first_of(own, optimized, same) == own.end()) {
    fail("the optimizer holds none of the module's parameters: make it with opt(type;module)");
  }
}

at::Device Model::device() const {
  const Tensor sample = module->sample_tensor();
  return sample.defined() ? sample.device() : at::Device(at::kCPU);
}

BatchResult backward(const Model& model, const data::Batch& batch) {
  const at::AutoGradMode gradients(true);
  Tensors outputs = module_outputs(model, batch);
  const auto [loss, weight, unread] = measure_loss(model, batch, outputs);
  if (!loss.requires_grad()) fail("the module has no parameter that can be trained");
  loss.backward();
  // A copy to the host waits for all that was queued before it.
  if (model.train.settings.sync) loss.cpu();
  return {std::move(outputs), batch.targets, loss.detach(), weight};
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

Tensor train_step(const Model& model, const data::Batch& batch) {
  Tensor loss;
  Step::Job job =
      model_job(model, [&](const data::Batch&, const BatchResult& result) { loss = result.loss; });
  job.options = {.precision = job.options.precision};
  Step(model, std::move(job))(batch, {.is_last = true});
  return loss;
}

NamedTensors run_pass(Model& model, PhaseOf which, std::optional<data::Dataset> data,
                      World& world) {
  const Model own = model;
  Phase phase = own.*which;
  if (data) phase.data = std::move(*data);
  phase.check_has_batches();
  if (phase.training) own.check();
  phase.restart();

  const nn::ForcedMode mode(phase.training, phase.training);
  Metrics metrics(phase.settings.metrics);
  const auto observe = [&](const data::Batch&, const BatchResult& result) {
    check_gives_state(phase, result);
    metrics.add(result);
  };
  if (phase.training && !world.is_alone()) {
    train_in_world(own, phase, model.*which, metrics, world);
  } else if (phase.training) {
    Step step(own, model_job(own, observe));
    for_each_batch(phase, model.*which, [&](const data::Batch& batch, bool is_last) {
      return step(batch, {.is_last = is_last});
    });
    step.finish();
  } else {
    for_each_batch(phase, model.*which, [&](const data::Batch& batch, bool) {
      Tensors outputs = module_outputs(own, batch);
      const BatchLoss loss = metrics.need_loss() ? measure_loss(own, batch, outputs) : BatchLoss();
      observe(batch, {outputs, batch.targets, loss.value, loss.weight});
      return outputs;
    });
  }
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
                 [&](const data::Batch& batch, bool) { return module_outputs(own, batch); });
}

}  // namespace kiln::train
