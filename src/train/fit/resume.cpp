#include "train/fit/resume.h"

#include "args/option_text.h"

namespace kiln::train {
namespace {

// One of the optimizer's options, or one parameter's gradient flag.
struct Tunable {
  uint64_t fingerprint;
  std::function<void()> put_back;
};

std::vector<Tunable> tunables_of(const Model& model) {
  std::vector<Tunable> all;
  optim::Optimizer& optimizer = *model.optimizer;
  for (size_t group = 0; group < optimizer.groups.size(); ++group) {
    const args::Options& options = optimizer.groups[group].options;
    for (const args::Field& field : optimizer.rule().signature.fields()) {
      all.push_back(
          {fingerprint(args::option_text(field, options)), [&optimizer, &field, group, options] {
             field.copy(options, optimizer.groups[group].options);
           }});
    }
  }
  for (const Tensor& parameter : model.module->all_parameters().tensors()) {
    const bool trains = parameter.requires_grad();
    all.push_back({trains, [parameter, trains] { parameter.set_requires_grad(trains); }});
  }
  return all;
}

std::vector<uint64_t> tuning_of(const Model& model) {
  const std::vector<Tunable> all = tunables_of(model);
  const auto fingerprints = all | std::views::transform(&Tunable::fingerprint);
  return {fingerprints.begin(), fingerprints.end()};
}

// A row includes the time that its epoch took, so equal rows must come from the same run.
bool history_starts_with(const Progress& longer, const Progress& start) {
  const auto same_row = [](const std::vector<double>& left, const std::vector<double>& right) {
    const size_t figures = std::min(left.size(), right.size());
    return std::memcmp(left.data(), right.data(), figures * sizeof(double)) == 0;
  };
  return start.epochs() > 0 && start.epochs() <= longer.epochs() &&
         std::equal(start.history.begin(), start.history.end(), longer.history.begin(), same_row);
}

bool has_new_weights(const Progress& progress, const Model& model) {
  return fingerprint_of_tensors(*model.module) != progress.fingerprints.weights;
}

// A script that is run again sets the same options as before, while the checkpoint has the values
// that a callback has changed them to since. So only a value that is new to the run is the user's
// change.
std::vector<Tunable> changes_by_user(const Model& model, const Progress& saved) {
  const Progress* own = model.progress.get();
  const bool is_same_state =
      own && own->epochs() == saved.epochs() && history_starts_with(*own, saved);
  const std::vector<uint64_t>& given = saved.fingerprints.given_tuning;
  std::vector<Tunable> changes;
  for (size_t i = 0; Tunable& tunable : tunables_of(model)) {
    const auto differs_from = [&](const std::vector<uint64_t>& known) {
      return i < known.size() && known[i] != tunable.fingerprint;
    };
    const bool is_own_change = !own || differs_from(own->fingerprints.tuning);
    if (is_own_change && (is_same_state || differs_from(given))) {
      changes.push_back(std::move(tunable));
    } else if (given.empty() && differs_from(saved.fingerprints.tuning)) {
      TORCH_WARN("the checkpoint does not record the options that its run began with, so resume ",
                 "takes the learning rate and other options of the optimizer from the file");
    }
    ++i;
  }
  return changes;
}

// Any option that differs from the value that `fit` left has been set by the user.
void note_given_tuning(Fingerprints& known, const std::vector<uint64_t>& tuning) {
  if (known.given_tuning.size() != tuning.size() || known.tuning.size() != tuning.size()) {
    known.given_tuning = tuning;
    return;
  }
  for (size_t i = 0; i < tuning.size(); ++i) {
    if (tuning[i] != known.tuning[i]) known.given_tuning[i] = tuning[i];
  }
}

}  // namespace

void resume_from_checkpoint(Model& model, const Model& saved, World& world,
                            c10::function_ref<void()> restore) {
  // The model is newer if it has trained through the checkpoint's epochs, and been changed since.
  const Progress* own = model.progress.get();
  const bool is_newer =
      own && saved.progress && history_starts_with(*own, *saved.progress) &&
      (own->restarts.size() > saved.progress->restarts.size() || has_new_weights(*own, model));
  if (world.any("the choice of what to resume from", is_newer)) return;
  const auto changes =
      saved.progress ? changes_by_user(model, *saved.progress) : std::vector<Tunable>();
  std::vector<uint64_t> given = tuning_of(model);
  restore();
  for (const Tunable& change : changes) change.put_back();
  if (model.progress && model.progress->fingerprints.given_tuning.empty()) {
    model.progress->fingerprints.given_tuning = std::move(given);
  }
}

Progress continued(const Progress& earlier, FitSettings settings,
                   std::vector<std::string> columns) {
  Progress progress = earlier;
  // Older checkpoints lack the column `short`, which counts the rows whose window was incomplete.
  if (columns.back() == "short" && progress.columns.back() != "short") {
    progress.columns.emplace_back("short");
    for (std::vector<double>& row : progress.history) row.push_back(NAN);
  }
  if (progress.epochs() > 0 && progress.columns != columns) {
    fail("resume needs the same metrics and validation as before, whose history has `",
         joined(earlier.columns, "`"));
  }
  if (progress.epochs() > 0 && settings.icby != earlier.settings.icby) {
    fail("resume needs the same icby as before, since the history's figures depend on it");
  }
  if (!earlier.settings.patience) progress.waits_since = progress.epochs();
  progress.settings = std::move(settings);
  progress.columns = std::move(columns);
  return progress;
}

void allow_for_changes(Progress& progress, const Model& model, const Epochs& epochs,
                       const Monitor& monitor, World& world) {
  Fingerprints& known = progress.fingerprints;
  const std::vector<uint64_t> tuning = tuning_of(model);
  note_given_tuning(known, tuning);
  if (progress.epochs() == 0) return;

  // Fingerprinting the rows reads every chunk, so it is done only if something needs the answer.
  const bool matters = monitor.is_watched() || !progress.best.empty();
  const auto has_new_rows = [&](data::Use use, std::optional<uint64_t>& rows) {
    if (!matters || !rows) return false;
    const uint64_t earlier = *rows;
    return rows.emplace(epochs.fingerprint_of_rows(use)) != earlier;
  };
  const bool new_training = has_new_rows(data::Use::training, known.training_rows);
  const bool new_validation = has_new_rows(data::Use::validation, known.validation_rows);
  const uint64_t loss = epochs.objective().fingerprint();
  const bool new_loss = std::exchange(known.loss, loss).value_or(loss) != loss;

  const bool is_obsolete = has_new_weights(progress, model) ||
                           (monitor.watches_validation() ? new_validation : new_training) ||
                           (monitor.watches_loss() && new_loss);
  if (world.any("the choice of what to resume", is_obsolete)) {
    progress.best = progress.latest = {};
    progress.best_epoch = 0;
    progress.restarts.push_back(progress.epochs());
    progress.waits_since = progress.epochs();
  }
  if (world.any("the choice of patience", new_training || new_loss || tuning != known.tuning)) {
    progress.waits_since = progress.epochs();
  }
}

void note_model(Progress& progress, const Model& model) {
  progress.fingerprints.weights = fingerprint_of_tensors(*model.module);
  progress.fingerprints.tuning = tuning_of(model);
}

void complete_older_progress(Progress& progress, const Model& model) {
  note_model(progress, model);
  // Weights that were kept before patience was turned off are of an unknown epoch.
  if (!progress.settings.patience) progress.best = {};
  if (progress.best.empty()) return;
  const Monitor monitor(progress);
  for (int64_t epoch = 1; epoch <= progress.epochs(); ++epoch) {
    if (monitor.gains(epoch, progress.best_epoch)) progress.best_epoch = epoch;
  }
}

}  // namespace kiln::train
