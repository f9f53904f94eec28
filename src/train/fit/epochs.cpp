#include "train/fit/epochs.h"

#include "train/fit/lone_row.h"

namespace kiln::train {

std::vector<std::vector<int32_t>> evaluation_batches(const data::Examples& examples,
                                                     data::Rows rows, int64_t size) {
  if (examples.batch_keys.defined()) return rows_by_key(examples, rows);
  std::vector<std::vector<int32_t>> batches;
  for (; !rows.empty(); rows = rows.subspan(batches.back().size())) {
    batches.emplace_back(rows.begin(), rows.begin() + std::min(std::ssize(rows), size));
  }
  return batches;
}

Step::Job step_job(const Model& model, const data::Encoding& encoding, const Objective& objective,
                   const FitSettings& settings, Pass& pass, std::string_view when) {
  return {.forward =
              [&model, &encoding](const data::Batch& batch) {
                return training_outputs_for(*model.module, encoding, batch.inputs);
              },
          .loss =
              [&objective](const data::Batch& batch, const Tensors& outputs) {
                return outputs.size() > 1 ? objective.of_members(batch, outputs[1])
                                          : objective(batch, outputs[0]);
              },
          .observe =
              [&pass](const data::Batch& batch, const BatchResult& result) {
                pass.add(batch, result.outputs[0], {result.loss, result.weight});
              },
          .options = settings.step().over(model.train.settings.step()),
          .loss_calls_q = objective.is_custom(),
          .not_finite = text("the loss or its gradient is not finite", when,
                             "; the weights are as they were before that batch. ",
                             "A lower learning rate may help")};
}

Epochs::Epochs(const Model& model, const data::Source& source, const data::Encoding& encoding,
               const Objective& objective, const FitSettings& settings, const MetricList& metrics,
               World& world, Clock::time_point start, AfterBatch after_batch)
    : model_(model),
      encoding_(encoding),
      objective_(objective),
      settings_(settings),
      world_(world),
      sharding_(source, world),
      start_(start),
      after_batch_(std::move(after_batch)),
      empty_pass_(objective, {metrics, encoding}) {}

double Epochs::time_spent() const {
  const std::optional<double> budget = settings_.budget_seconds();
  if (!budget) return 0;
  const std::chrono::duration<double> taken = Clock::now() - start_;
  return world_.barrier("a look at the clock", {taken.count() / *budget})[0][0];
}

Pass Epochs::train(int64_t epoch, const Schedule& schedule) const {
  const nn::ForcedMode mode(true, true);
  Pass pass = empty_pass_;
  Replica replica(world_, model_);
  const Step::Job job =
      step_job(model_, encoding_, objective_, settings_, pass, text(" in epoch ", epoch + 1));
  Step step(model_, replica.shared(job));
  LoneRow lone_row(*model_.module);

  const bool avoids_one = normalizes_by_batch(*model_.module);

  const auto train_on = [&](int64_t round, const Sharding::Shard& own) {
    if (own.is_counted) pass.count(own.examples);
    std::vector<std::vector<int32_t>> keyed;
    std::vector<data::Rows> batches;
    if (settings_.batchby.empty()) {
      const bool waits = own.rows.size() == 1 && lone_row.holds_back(own.examples.batch(own.rows));
      batches = sharding_.batches_of(waits ? data::Rows() : own.rows,
                                     settings_.batchsize.value_or(model_.train.settings.batchsize),
                                     avoids_one);
    } else {
      keyed = rows_by_key(own.examples, own.rows);
      const auto alone = static_cast<int64_t>(std::erase_if(keyed, [&](const auto& rows) {
        return rows.size() == 1 && (avoids_one || objective_.compares_rows());
      }));
      if (own.is_counted) pass.rows += {.used = -alone, .skipped = alone};
      batches = sharding_.whole_batches_of(keyed);
    }
    // Each round has an equal share of a schedule, since their sizes are not known in advance.
    const int64_t steps = data::batches_in(std::ssize(batches), step.batches_in_step());
    for (int64_t i = 0; i < std::ssize(batches); ++i) {
      if (pass.ran_out_of_time) {
        pass.rows.used -= std::ssize(batches[i]);
        continue;
      }
      const Position position{epoch, round * steps + i / step.batches_in_step(),
                              sharding_.rounds() * steps, time_spent()};
      pass.ran_out_of_time = position.time_spent >= 1;
      const double factor = schedule.rate_factor(position);
      const data::Batch batch =
          lone_row.joined_to(own.examples.batch(batches[i], settings_.unseen_probability()));
      step(batch,
           {.is_last = i + 1 == std::ssize(batches) || pass.ran_out_of_time,
            .rate_factor = factor,
            .avoids_graph = job.options.graph == true && objective_.has_weightless_part(batch)});
      pass.rate =
          factor * model_.optimizer->rule().learning_rate(model_.optimizer->groups.at(0).options);
      after_batch_(static_cast<double>(position.step + 1) / static_cast<double>(position.steps),
                   pass.mean_loss());
    }
    return !pass.ran_out_of_time;
  };
  sharding_.each_round(replica, settings_.shuffle, train_on);
  step.finish();
  replica.finish();
  if (lone_row.is_waiting()) pass.rows += {.used = -1, .skipped = 1};
  const bool was_left = world_.any("the last row of a pass", lone_row.is_waiting());
  pass.all_reduce(world_);

  if (was_left && pass.rows.used == 0) fail("batch normalisation cannot train on a single row");
  const bool is_weightless =
      std::ranges::all_of(pass.losses, [](const LossSum& sum) { return sum.weight == 0; });
  if (is_weightless && pass.rows.used + pass.rows.skipped > 0 &&
      (objective_.compares_rows() || (avoids_one && !settings_.batchby.empty()))) {
    fail("no batch has the two rows that ",
         objective_.compares_rows() ? "the loss" : "batch normalisation", " needs");
  }
  check_has_rows(pass.rows, "train");
  if (is_weightless) {
    fail("no row is left to train on: the class of each has weight 0, or is ignored by the loss");
  }
  return pass;
}

Pass Epochs::validate() const {
  const nn::ForcedMode mode(false, false);
  Pass pass = empty_pass_;
  sharding_.each_shard(data::Use::validation, [&](const Sharding::Shard& own) {
    if (own.is_counted) pass.count(own.examples);
    if (own.rows.empty()) return;
    for (const std::vector<int32_t>& rows :
         evaluation_batches(own.examples, own.rows, own.examples.inputs->evaluation_batch())) {
      const data::Batch batch = own.examples.batch(rows);
      const Tensor outputs = outputs_for(*model_.module, encoding_, batch.inputs);
      pass.add(batch, outputs, objective_(batch, outputs));
      after_batch_(1, pass.mean_loss());
    }
  });
  pass.all_reduce(world_);
  check_has_rows(pass.rows, "validate");
  return pass;
}

uint64_t Epochs::fingerprint_of_rows(data::Use use) const {
  Pass pass = empty_pass_;
  sharding_.each_shard(use, [&](const Sharding::Shard& own) {
    if (own.is_counted) pass.count(own.examples);
  });
  pass.all_reduce(world_);
  return pass.fingerprint;
}

}  // namespace kiln::train
