#include "train/fit/fit.h"

#include <chrono>

#include "tensor/random_state.h"
#include "train/distributed/agreement.h"
#include "train/fit/early_stopping.h"
#include "train/fit/preparation.h"
#include "train/fit/resume.h"

namespace kiln::train {
namespace {

Progress starting_progress(const Model& model, const FitJob& job, bool validates) {
  std::vector<std::string> columns = history_columns(job.metrics(), job.roles, validates);
  if (job.resumes && model.progress) {
    return continued(*model.progress, job.settings, std::move(columns));
  }
  // A later fit changes which loss the model was trained on only by finishing an epoch.
  return {.settings = job.settings,
          .has_custom_loss =
              model.progress ? model.progress->has_custom_loss : job.custom_loss.has_value(),
          .columns = std::move(columns)};
}

// The epoch loop, from wherever the progress stands.
class Training {
 public:
  Training(const Model& model, Progress& progress, const Monitor& monitor, const Epochs& epochs,
           World& world, FitObserver& observer)
      : model_(model),
        progress_(progress),
        monitor_(monitor),
        epochs_(epochs),
        world_(world),
        observer_(observer),
        schedule_(progress, monitor),
        early_stopping_(*model.module, progress, monitor) {}

  // Gives the model the weights and the random state that the last epoch ended with.
  void take_up() {
    early_stopping_.restore_latest();
    broadcast_model(world_, model_);
    const bool is_restart = std::ranges::count(progress_.restarts, progress_.epochs()) > 0;
    if (!progress_.is_within_epoch && !is_restart) early_stopping_.consider_latest_epoch();
    tensor::set_random_state(progress_.random);
    if (model_.device().is_cuda()) tensor::set_random_state(progress_.cuda_random, model_.device());
    note_model(progress_, model_);
  }

  void run() {
    for (bool stops = false; !stops && !is_done();) {
      const data::RowCounts rows = run_epoch();
      monitor_.check_latest();
      stops = world_.any("the callback", observer_.after_epoch(progress_, rows));
      note_state();  // the observer may have drawn random numbers, or changed the model
      observer_.save();
    }
    model_.optimizer->drop_gradients();
    if (!early_stopping_.restore_best()) return;
    note_model(progress_, model_);
    observer_.save();
  }

 private:
  bool is_done() const {
    return is_out_of_time_ || progress_.epochs() >= progress_.settings.epochs ||
           early_stopping_.is_out_of_patience();
  }

  // Trains, validates, and adds a row to the history.
  data::RowCounts run_epoch() {
    const auto began = std::chrono::steady_clock::now();
    std::optional<Pass> training, validation;
    std::vector<double> row{static_cast<double>(progress_.epochs() + 1)};
    progress_.is_within_epoch = true;
    try {
      training.emplace(epochs_.train(progress_.epochs(), schedule_)).report(row);
      if (progress_.validates()) validation.emplace(epochs_.validate()).report(row);
    } catch (...) {
      note_model(progress_, model_);  // so that training's changes are not taken for the user's
      throw;
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
    is_out_of_time_ = training->ran_out_of_time;

    data::RowCounts all = training->rows;
    if (validation) all += validation->rows;
    row.push_back(training->rate);
    row.insert(row.end(), {static_cast<double>(training->rows.used),
                           static_cast<double>(all.skipped), static_cast<double>(all.dropped)});
    row.push_back(world_.barrier("the end of an epoch", {taken.count()})[0][0]);
    if (progress_.columns.back() == "short") row.push_back(static_cast<double>(all.early));

    progress_.history.push_back(std::move(row));
    progress_.is_within_epoch = false;
    progress_.has_custom_loss = epochs_.objective().is_custom();
    progress_.fingerprints.loss = epochs_.objective().fingerprint();
    progress_.fingerprints.training_rows = training->fingerprint;
    if (validation) progress_.fingerprints.validation_rows = validation->fingerprint;
    schedule_.follow(progress_.epochs());
    early_stopping_.consider_latest_epoch();
    note_state();
    return all;
  }

  void note_state() {
    note_model(progress_, model_);
    progress_.random = tensor::random_state();
    if (model_.device().is_cuda()) progress_.cuda_random = tensor::random_state(model_.device());
  }

  const Model& model_;
  Progress& progress_;
  const Monitor& monitor_;
  const Epochs& epochs_;
  World& world_;
  FitObserver& observer_;
  Schedule schedule_;
  EarlyStopping early_stopping_;
  bool is_out_of_time_ = false;
};

}  // namespace

std::vector<std::string> history_columns(const MetricList& metrics, const data::Roles& roles,
                                         bool validates) {
  std::vector<std::string> columns{"epoch"};
  for (const std::string prefix : {"", "val"}) {
    if (!prefix.empty() && !validates) break;
    columns.push_back(prefix + "loss");
    for (const std::string& metric : metrics.all_names()) columns.push_back(prefix + metric);
  }
  columns.insert(columns.end(), {"lr", "rows", "skipped", "dropped", "seconds"});
  if (roles.looks_back()) columns.emplace_back("short");
  return columns;
}

std::shared_ptr<const Progress> fit(Model& model, const FitJob& job, World& world,
                                    FitObserver& observer) {
  const auto start = Epochs::Clock::now();
  const Model own = model;  // a copy: see model.h
  const bool has_custom_loss = job.custom_loss.has_value();
  agree_on_fit(world, own, job.roles, job.settings, has_custom_loss);
  if (!has_custom_loss && !job.chooses_models_loss && job.settings.epochs > 0) {
    check_needs_no_custom_loss(own);
  }

  data::Source source = job.source();
  const data::EncodingPointer encoding = encoding_for(own, has_custom_loss, source, world);
  own.check();
  const auto progress = std::make_shared<Progress>(starting_progress(own, job, source.validates()));
  const Monitor monitor(*progress);
  source.encode(encoding, input_dtype(*own.module));
  agree_on_data(world, source, *encoding, *progress);

  const Objective objective(*encoding, own.loss.module, job.custom_loss);
  const Epochs epochs(own, source, *encoding, objective, progress->settings, job.metrics(), world,
                      start, [&](double fraction, double loss) {
                        observer.after_batch(progress->epochs() + 1, fraction, loss);
                      });
  prepare_network(*own.module, source, *encoding);
  allow_for_changes(*progress, own, epochs, monitor, world);
  if (world.is_root()) warn_of_surprises(*own.module, *encoding, has_custom_loss);

  Training training(own, *progress, monitor, epochs, world, observer);
  training.take_up();
  model.encoding = encoding;
  model.progress = progress;
  model.windows = nullptr;
  observer.begin(*encoding);
  training.run();
  return progress;
}

}  // namespace kiln::train
