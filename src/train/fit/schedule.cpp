#include "train/fit/schedule.h"

#include <numbers>

namespace kiln::train {
namespace {

double cosine_between(double from, double to, double fraction) {
  return to + (from - to) * (1 + std::cos(std::numbers::pi * fraction)) / 2;
}

// PyTorch's OneCycleLR with its defaults, leaving the momentum alone.
double one_cycle(double step, double steps) {
  constexpr double start = 1.0 / 25;
  constexpr double end = start / 1e4;
  const double peak = 0.3 * steps - 1;
  if (step <= peak) return peak > 0 ? cosine_between(start, 1, step / peak) : 1;
  return cosine_between(1, end, (step - peak) / (steps - 1 - peak));
}

}  // namespace

Schedule::Schedule(const Progress& progress, const Monitor& monitor)
    : settings_(progress.settings), monitor_(monitor) {
  for (int64_t epoch = 1; epoch <= progress.epochs(); ++epoch) {
    follow(epoch);
    if (!std::ranges::count(progress.restarts, epoch)) continue;
    best_epoch_ = waited_ = 0;
  }
}

void Schedule::follow(int64_t epoch) {
  if (monitor_.gains(epoch, best_epoch_)) {
    best_epoch_ = epoch;
    waited_ = 0;
  } else if (++waited_ == settings_.period) {
    ++cuts_;
    waited_ = 0;
  }
}

double Schedule::rate_factor(Position position) const {
  const auto in_epoch = static_cast<double>(position.steps);
  const double steps = in_epoch * settings_.epochs;
  // The schedule advances by elapsed time if it would not otherwise end within the budget. That
  // clock starts late, so that it never affects a run that fits easily, which stays reproducible.
  constexpr double head_start = 0.1;
  const double by_clock = (std::min(position.time_spent, 1.0) - head_start) / (1 - head_start);
  const double step = std::max(in_epoch * position.epoch + position.step, by_clock * (steps - 1));
  const std::string& schedule = settings_.schedule;
  double factor = 1;
  if (schedule == "step") {
    const int64_t periods = position.epoch / settings_.period;
    factor = std::pow(settings_.factor, periods);
  }
  if (schedule == "plateau") factor = std::pow(settings_.factor, cuts_);
  if (schedule == "cosine") factor = cosine_between(1, 0, step / steps);
  if (schedule == "onecycle") factor = one_cycle(step, steps);
  const double rising = settings_.warmup * in_epoch;
  return step + 1 < rising ? factor * (step + 1) / rising : factor;
}

}  // namespace kiln::train
