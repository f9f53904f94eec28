#include "train/fit/adapt.h"

#include "train/distributed/replica.h"
#include "train/fit/epochs.h"
#include "train/fit/open_windows.h"
#include "train/fit/predict.h"
#include "train/fit/preparation.h"

namespace kiln::train {
namespace {

std::vector<int32_t> rows_to_train_on(const OpenWindows::Extension& inputs,
                                      const data::Targets& targets, int64_t count,
                                      data::RowCounts& counts) {
  std::vector<int32_t> rows;
  for (int32_t row = 0; row < count; ++row) {
    if (!targets.is_known(row)) {
      ++counts.skipped;
    } else if (inputs.is_ready(row)) {
      rows.push_back(row);
    } else {
      ++(inputs.has_null(row) ? counts.dropped : counts.early);
    }
  }
  counts.used = std::ssize(rows);
  return rows;
}

}  // namespace

Adaptation adapt(Model& model, const data::Table& table, plan::Intern intern) {
  const data::EncodingPointer encoding = encoding_of(model);
  if (model.progress->has_custom_loss) {
    fail("the model was fitted with a loss function, which it does not keep: use fit");
  }
  check_loss_suits_encoding(model);
  model.check();
  if (table.rows() == 0) return {NAN};
  if (!model.windows || model.windows->encoding() != encoding) {
    model.windows = std::make_shared<OpenWindows>(encoding, intern);
  }
  const Model own = model;  // a copy: see model.h
  const FitSettings settings = own.progress->settings;
  const at::ScalarType dtype = input_dtype(*own.module);
  OpenWindows::Extension inputs(*own.windows, table);
  const data::Targets targets(*encoding, table,
                              data::Split(table, encoding->roles, data::Use::training), dtype);

  const Objective objective(*encoding, own.loss.module, std::nullopt);
  Pass pass(objective, {{}, *encoding});
  const int64_t batchsize = settings.batchsize.value_or(own.train.settings.batchsize);
  std::vector<std::vector<int32_t>> batches =
      evaluation_batches({.batch_keys = data::keys_of(table, settings.batchby)},
                         rows_to_train_on(inputs, targets, table.rows(), pass.rows), batchsize);
  if (normalizes_by_batch(*own.module) || objective.compares_rows()) {
    const auto alone = static_cast<int64_t>(
        std::erase_if(batches, [](const auto& rows) { return rows.size() == 1; }));
    pass.rows += {.used = -alone, .skipped = alone};
  }

  const nn::ForcedMode mode(true, true);
  Step::Job job = step_job(own, *encoding, objective, settings, pass, "");
  job.options.graph = false;  // a CUDA graph would be captured again for each call
  Step step(own, std::move(job));
  for (const std::vector<int32_t>& rows : batches) {
    // A short batch takes a short step, so that a row counts the same however the rows arrive.
    const double share = settings.batchby.empty()
                             ? static_cast<double>(rows.size()) / static_cast<double>(batchsize)
                             : 1;
    step({inputs.gather(rows, dtype),
          {targets.values(rows), targets.weights(rows), Tensor()},
          std::ssize(rows)},
         {.is_last = &rows == &batches.back(), .rate_factor = share});
  }
  step.finish();
  own.optimizer->drop_gradients();
  std::move(inputs).commit();
  return {pass.mean_loss(), pass.rows};
}

}  // namespace kiln::train
