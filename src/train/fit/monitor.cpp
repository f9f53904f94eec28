#include "train/fit/monitor.h"

#include "train/fit/table_metrics.h"

namespace kiln::train {

Monitor::Monitor(const Progress& progress) : progress_(progress) {
  const std::vector<std::string>& columns = progress.columns;
  std::vector<std::string> figures(columns.begin(), std::ranges::find(columns, "lr"));
  std::erase(figures, "epoch");
  name_ = progress.settings.monitor.value_or(progress.validates() ? "valloss" : "loss");
  if (!std::ranges::count(figures, name_)) fail_unknown("figure to monitor", name_, figures);
  column_ = std::ranges::find(columns, name_) - columns.begin();
  std::optional<bool> maximize = progress.settings.maximize;
  // Only early stopping and the plateau schedule act on the direction.
  if (!maximize && !is_watched() && !is_built_in_figure(name_)) maximize = false;
  sign_ = minimising_sign(name_, maximize, "to monitor");
}

bool Monitor::is_watched() const {
  return progress_.settings.patience || progress_.settings.schedule == "plateau";
}

double Monitor::score(int64_t epoch) const {
  const double figure = epoch > 0 ? progress_.history[epoch - 1][column_] : NAN;
  return std::isnan(figure) ? HUGE_VAL : sign_ * figure;
}

bool Monitor::gains(int64_t epoch, int64_t best) const {
  return score(epoch) < score(best) - progress_.settings.tolerance;
}

void Monitor::check_latest() const {
  if (!is_watched() || !std::isnan(progress_.history.back()[column_])) return;
  fail("the monitored figure, ", name_, ", is null in epoch ", progress_.epochs(), ": ",
       why_null(name_));
}

}  // namespace kiln::train
