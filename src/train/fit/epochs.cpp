#include "train/fit/epochs.h"

#include "train/fit/lone_row.h"

namespace kiln::train {
namespace {

data::Batch batch_of_rows(const data::Examples& examples, data::Rows rows) {
  if (rows.empty()) return {};
  return {examples.inputs->gather(rows),
          {examples.targets->values(rows), examples.targets->weights(rows)},
          std::ssize(rows)};
}

}  // namespace

Epochs::Epochs(const Model& model, const data::Source& source, const data::Encoding& encoding,
               const Objective& objective, const FitSettings& settings, World& world,
               AfterBatch after_batch)
    : model_(model),
      encoding_(encoding),
      objective_(objective),
      settings_(settings),
      world_(world),
      division_(source, world),
      after_batch_(std::move(after_batch)),
      empty_pass_(objective, {settings.metrics, encoding}) {}

Step::Job Epochs::step_job(int64_t epoch, Pass& pass) const {
  return {.forward =
              [this](const data::Batch& batch) {
                return Tensors{outputs_for(*model_.module, encoding_, batch.inputs)};
              },
          .loss = [this](const data::Batch& batch,
                         const Tensors& outputs) { return objective_(batch, outputs[0]); },
          .observe =
              [&pass](const data::Batch& batch, const BatchResult& result) {
                pass.add(batch, result.outputs[0], {result.loss, result.weight});
              },
          .options = settings_.step().over(model_.train.settings.step()),
          .loss_calls_q = objective_.is_own(),
          .not_finite = text("the loss or its gradient is not finite in epoch ", epoch + 1,
                             "; the weights are as they were before that batch. ",
                             "A lower learning rate may help")};
}

Pass Epochs::train(int64_t epoch, const Schedule& schedule) const {
  const nn::ForcedMode mode(true, true);
  Pass pass = empty_pass_;
  Replica replica(world_, model_);
  const Step::Job job = step_job(epoch, pass);
  Step step(model_, replica.shared(job));
  LoneRow lone_row(*model_.module);

  division_.each_round(
      replica, settings_.shuffle, [&](int64_t round, const Division::Portion& own) {
        if (own.is_counted) pass.count(own.examples);
        const bool waits =
            own.rows.size() == 1 && lone_row.holds_back(batch_of_rows(own.examples, own.rows));
        const std::vector<data::Rows> batches =
            division_.batches_of(waits ? data::Rows() : own.rows,
                                 settings_.batchsize.value_or(model_.train.settings.batchsize),
                                 normalizes_by_batch(*model_.module));
        // Each round has an equal share of a schedule, since their sizes are not known in advance.
        const int64_t steps = data::batches_in(std::ssize(batches), step.batches_in_step());
        for (int64_t i = 0; i < std::ssize(batches); ++i) {
          const Position position{epoch, round * steps + i / step.batches_in_step(),
                                  division_.rounds() * steps};
          const double factor = schedule.rate_factor(position);
          const data::Batch batch = lone_row.joined_to(batch_of_rows(own.examples, batches[i]));
          step(batch, {.is_last = i + 1 == std::ssize(batches),
                       .rate_factor = factor,
                       .avoids_graph =
                           job.options.graph == true && objective_.has_weightless_part(batch)});
          pass.rate = factor * model_.optimizer->rule().learning_rate(
                                   model_.optimizer->groups.at(0).options);
          after_batch_(static_cast<double>(position.step + 1) / static_cast<double>(position.steps),
                       pass.mean_loss());
        }
      });
  step.finish();
  replica.finish();
  if (lone_row.is_waiting()) pass.rows += {.used = -1, .skipped = 1};
  const bool was_left = world_.any("the last row of a pass", lone_row.is_waiting());
  pass.pool(world_);

  if (was_left && pass.rows.used == 0) fail("batch normalisation cannot train on a single row");
  check_has_rows(pass.rows, "train");
  if (std::ranges::all_of(pass.losses, [](const LossSum& sum) { return sum.weight == 0; })) {
    fail("no row is left to train on: the class of each has weight 0, or is ignored by the loss");
  }
  return pass;
}

Pass Epochs::validate() const {
  const nn::ForcedMode mode(false, false);
  Pass pass = empty_pass_;
  division_.each_portion(data::Use::validation, [&](const Division::Portion& own) {
    if (own.is_counted) pass.count(own.examples);
    for (data::Rows left = own.rows; !left.empty();) {
      const data::Rows rows =
          left.first(std::min(std::ssize(left), own.examples.inputs->evaluation_batch()));
      left = left.subspan(rows.size());
      const data::Batch batch = batch_of_rows(own.examples, rows);
      const Tensor outputs = outputs_for(*model_.module, encoding_, batch.inputs);
      pass.add(batch, outputs, objective_(batch, outputs));
      after_batch_(1, pass.mean_loss());
    }
  });
  pass.pool(world_);
  check_has_rows(pass.rows, "validate");
  return pass;
}

uint64_t Epochs::fingerprint_of_rows(data::Use use) const {
  Pass pass = empty_pass_;
  division_.each_portion(use, [&](const Division::Portion& own) {
    if (own.is_counted) pass.count(own.examples);
  });
  pass.pool(world_);
  return pass.fingerprint;
}

}  // namespace kiln::train
