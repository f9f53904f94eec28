#include "train/learn/learn.h"

#include <iomanip>

#include "tensor/random_state.h"
#include "train/fit/epochs.h"
#include "train/learn/comparison.h"
#include "train/learn/networks.h"
#include "train/learn/setup.h"

namespace kiln::train {
namespace {

// With a signal this clear, the smooth network stands no chance, and is not tried.
constexpr double clear_signal = 0.5;
// With a signal weaker than this, a blend that seems to gain more often does so by chance.
constexpr double weak_signal = 0.2;
// A network replaces a simpler one if its loss is lower by so many standard errors.
constexpr double least_lead = 0.5;
constexpr int64_t least_patience = 8;

struct Candidate {
  Recipe recipe;
  Model model;
  BlockLosses losses;
};

using Candidates = std::vector<Candidate*>;

class Learning {
 public:
  Learning(const LearnJob& job, World& world, LearnObserver& observer)
      : job_(job),
        world_(world),
        observer_(observer),
        setup_(job, world, observer),
        encoding_(*setup_.encoding),
        objective_(encoding_, setup_.loss.module, job.fit.custom_loss) {}

  Model run() {
    train_candidates();
    const Candidates chosen = choice();
    const bool closes =
        setup_.chooses_rows && chosen[0]->model.progress->epochs() > 0 && seconds_left() > 0;
    std::vector<std::string> names;
    names.reserve(chosen.size());
    for (const Candidate* each : chosen) names.push_back(each->recipe.name);
    observer_.note(text("chose the ", names.size() > 1 ? "mean of the " : "", joined(names, ", "),
                        names.size() > 1 ? " networks" : " network",
                        closes ? ", and trains on with the validation rows" : ""));
    for (size_t i = 0; closes && i < chosen.size() && seconds_left() > 0; ++i) {
      train_on_all_rows(*chosen[i], 0.9 / static_cast<double>(chosen.size() - i));
    }
    // The history is that of the best network alone.
    Model model = chosen[0]->model;
    model.module = blend(chosen);
    if (chosen.size() > 1) model.optimizer = optimizer_for(model.module, chosen[0]->recipe);
    if (closes || chosen.size() > 1) {
      set_learning_rate(*model.optimizer, chosen[0]->recipe.lr * chosen[0]->recipe.closing_lr);
      model.progress->best = model.progress->latest = {};
      model.progress->best_epoch = 0;
    }
    return model;
  }

 private:
  // Ranks may round differently, so all use rank 0's value.
  double root_value(double own) const { return world_.barrier("a choice of learn", {own})[0][0]; }

  double seconds_left() const {
    const std::optional<double> budget = job_.fit.settings.budget_seconds();
    const std::chrono::duration<double> taken = Epochs::Clock::now() - start_;
    return budget ? root_value(*budget - taken.count()) : HUGE_VAL;
  }

  // From the simplest to the most detailed.
  void train_candidates() {
    const bool validates = setup_.source->validates();
    if (validates) add_candidate(linear_recipe(encoding_, setup_.rows), 0.15);
    if (validates && signal_ < clear_signal)
      add_candidate(smooth_recipe(encoding_, setup_.rows), 0.35);
    Recipe detailed = detailed_recipe(encoding_, setup_.rows, validates ? signal_ : clear_signal);
    if (!add_candidate(detailed, setup_.chooses_rows ? 0.8 : 0.95) || signal_ < weak_signal) return;
    const int64_t best_epoch = candidates_.back().model.progress->best_epoch;
    if (job_.is_given("epochs") || best_epoch == 0) return;
    const Recipe clearer = detailed_recipe(encoding_, setup_.rows, signal_);
    if (2 * best_epoch < detailed.epochs) {
      // The network began to overfit early, and was at its best while the learning rate was still
      // high. It does better on a schedule that ends at about that epoch.
      detailed.epochs = std::max<int64_t>(best_epoch, 2);
    } else if (clearer.epochs >= 2 * detailed.epochs) {
      detailed = clearer;  // the network has found much that the simpler ones could not
    } else {
      return;
    }
    if (!add_candidate(detailed, 0.8)) return;
    const auto first = candidates_.end() - 2;
    candidates_.erase(lead(first[1].losses, first[0].losses) > 0 ? first : first + 1);
  }

  double lead(const BlockLosses& own, const BlockLosses& other) const {
    return root_value(own.lead_over(other));
  }

  // The simplest network that no other clearly beats, and then any that improve on it when averaged
  // in.
  Candidates choice() {
    Candidates chosen{&candidates_.front()};
    for (Candidate& each : candidates_) {
      if (lead(each.losses, chosen[0]->losses) > least_lead) chosen = {&each};
    }
    BlockLosses losses = chosen[0]->losses;
    for (Candidate& each : candidates_ | std::views::reverse) {
      if (signal_ < weak_signal || &each == chosen[0]) continue;
      chosen.push_back(&each);
      BlockLosses blended(*blend(chosen), *setup_.source, encoding_, objective_);
      lead(blended, losses) > 0 ? void(losses = std::move(blended)) : chosen.pop_back();
    }
    return chosen;
  }

  nn::ModulePointer blend(const Candidates& chosen) const {
    std::vector<nn::ModulePointer> networks;
    networks.reserve(chosen.size());
    for (const Candidate* each : chosen) networks.push_back(each->model.module);
    return blend_of(networks, encoding_);
  }

  FitSettings settings_for(const Recipe& recipe) const {
    FitSettings settings = job_.over({.epochs = recipe.epochs,
                                      .validate = setup_.fit.settings.validate,
                                      .schedule = "onecycle",
                                      .split = setup_.fit.settings.split,
                                      .unseen = recipe.unseen});
    // Metrics stall while the learning rate is high, so patience is long.
    if (!job_.is_given("patience") && setup_.source->validates()) {
      settings.patience = std::max(settings.epochs / 2, least_patience);
    }
    if (!settings.batchby.empty() && !job_.is_given("accumulate")) {
      settings.accumulate = std::max<int64_t>(
          std::llround(static_cast<double>(recipe.batchsize) / setup_.rows_in_batch), 1);
    }
    return settings;
  }

  // `share` is the fraction of the remaining time budget that this training may use.
  void train(Model& model, FitJob job, const std::string& name, double share, bool is_closing) {
    constexpr double least_seconds = 1e-6;
    if (job.settings.budget) job.settings.budget = std::max(share * seconds_left(), least_seconds);
    fit(model, job, world_, observer_.begin(name, job.settings.epochs, is_closing));
  }

  // Returns whether there was time to train the candidate. The first is always trained.
  bool add_candidate(Recipe recipe, double share) {
    if (!candidates_.empty() && seconds_left() <= 0) return false;
    if (recipe.layers > 0) recipe.members = job_.overrides.members.value_or(recipe.members);
    recipe.lr = job_.overrides.lr.value_or(recipe.lr);
    const nn::ModulePointer network = network_for(recipe, encoding_, setup_.floats);
    Model model{.module = network,
                .loss = setup_.loss,
                .optimizer = optimizer_for(network, recipe),
                .encoding = setup_.encoding};
    model.train.settings.batchsize = recipe.batchsize;
    FitJob job = setup_.fit;
    job.settings = settings_for(recipe);
    train(model, std::move(job), recipe.name, share, false);

    BlockLosses losses(*network, *setup_.source, encoding_, objective_);
    signal_ = std::max(signal_, root_value(losses.signal()));
    const Progress& progress = *model.progress;
    observer_.note(text(recipe.name, " network (", recipe.description(encoding_),
                        "): ", counted(progress.epochs(), "epoch"),
                        progress.best_epoch > 0 && progress.validates()
                            ? text(", valloss ", std::setprecision(5), losses.mean(), " at epoch ",
                                   progress.best_epoch)
                            : ""));
    candidates_.push_back({std::move(recipe), std::move(model), std::move(losses)});
    return true;
  }

  // The model keeps the history of its earlier training, which had validation rows.
  void train_on_all_rows(Candidate& candidate, double share) {
    auto& [recipe, model, losses] = candidate;
    const std::shared_ptr<Progress> validated = model.progress;
    FitJob job = setup_.on_all_rows(validated->settings);
    job.custom_metrics.clear();
    FitSettings& settings = job.settings;
    // On a weak signal, a linear model's best epoch is a matter of chance.
    const int64_t basis = recipe.layers == 0 ? validated->epochs() : validated->best_epoch;
    settings.epochs =
        std::max<int64_t>(std::llround(recipe.closing_epochs * static_cast<double>(basis)), 1);
    settings.metrics.clear();
    settings.monitor.reset();
    settings.patience.reset();
    settings.schedule = "cosine";
    settings.warmup = 0;
    set_learning_rate(*model.optimizer, recipe.lr * recipe.closing_lr);
    train(model, std::move(job), recipe.name, share, true);
    model.progress = validated;
  }

  const Epochs::Clock::time_point start_ = Epochs::Clock::now();
  const LearnJob& job_;
  World& world_;
  LearnObserver& observer_;
  const Setup setup_;
  const data::Encoding& encoding_;
  const Objective objective_;
  std::vector<Candidate> candidates_;
  double signal_ = 0;  // the best of any candidate's
};

}  // namespace

Model learn(const LearnJob& job, World& world, LearnObserver& observer) {
  const tensor::SeedGuard draws(job.overrides.seed);
  return Learning(job, world, observer).run();
}

}  // namespace kiln::train
