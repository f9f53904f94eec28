#include "api/tables/fit_reporter.h"

#include "api/tables/catalog.h"
#include "io/checkpoint/checkpoint.h"

namespace kiln::api {
namespace {

// "px size side -> ret, as 32 x 5 inputs"
std::string fit_summary(const data::Encoding& encoding) {
  const data::Roles& roles = encoding.roles;
  constexpr size_t most_names = 12;
  return text(
      roles.x.size() > most_names ? counted(std::ssize(roles.x), "column") : joined(roles.x, " "),
      " -> ", joined(roles.y, " "), ", as ", roles.window ? text(*roles.window, " x ") : "",
      counted(encoding.input_width() + encoding.index_width(), "input"));
}

// The losses, the metrics and the learning rate of the latest epoch.
io::Figures latest_figures(const train::Progress& progress) {
  io::Figures figures;
  for (size_t i = 1; progress.columns[i] != "rows"; ++i) {
    figures.emplace_back(progress.columns[i], progress.history.back()[i]);
  }
  return figures;
}

}  // namespace

FitReporter::FitReporter(train::ModelPointer model, FitExtras extras, int64_t epochs, bool is_root)
    : model_(std::move(model)), extras_(std::move(extras)), is_root_(is_root) {
  if (is_root && !extras_.quiet) display_.emplace(epochs);
  if (is_root && extras_.tensorboard) log_.emplace(*extras_.tensorboard);
}

void FitReporter::stop_if_interrupted() const {
  if (!interrupt_.has_caught()) return;
  fail("interrupted", model_ ? "; the model keeps what it has learnt so far" : "");
}

void FitReporter::before_reading_chunk() {
  stop_if_interrupted();
  if (display_) display_->erase();
}

void FitReporter::begin(const data::Encoding& encoding) {
  weighs_rows_ = encoding.roles.weight.has_value();
  if (display_ && model_) display_->note(fit_summary(encoding));
}

void FitReporter::after_batch(int64_t epoch, double fraction, double mean_loss) {
  stop_if_interrupted();
  if (display_) display_->batch(epoch, fraction, mean_loss);
}

bool FitReporter::after_epoch(const train::Progress& progress, const data::RowCounts& rows) {
  if (display_ && model_) {
    if (std::exchange(is_first_epoch_, false)) note_rows_left_out(*display_, rows);
    display_->epoch(progress.epochs(), latest_figures(progress));
  }
  if (log_) log_->add(progress.epochs(), latest_figures(progress));
  if (!extras_.callback) return false;
  if (display_) display_->erase();
  k::List arguments;
  arguments.add(history_row(progress, progress.history.size() - 1));
  return (*extras_.callback)(std::move(arguments), "the callback").view().symbol() == "stop";
}

void FitReporter::save() {
  if (is_root_ && model_ && extras_.checkpoint) io::save_object(*extras_.checkpoint, model_);
}

void FitReporter::note_rows_left_out(io::ProgressDisplay& display,
                                     const data::RowCounts& rows) const {
  const auto note = [&](int64_t count, const char* noun, const std::string& reason) {
    if (count > 0) display.note(counted(count, noun) + reason);
  };
  note(rows.skipped, "row",
       text(" skipped for a null or new target", weighs_rows_ ? ", or for weight 0" : ""));
  note(rows.dropped, "row", " dropped for a null feature");
  note(rows.short_groups, "group", " left out for having fewer rows than the window");
}

void before_each_chunk(train::FitJob& job, std::function<void()> action) {
  auto* chunks = std::get_if<data::Chunks>(&job.data);
  if (!chunks) return;
  chunks->read = [action = std::move(action), read = chunks->read](int64_t index) {
    action();
    return read(index);
  };
}

}  // namespace kiln::api
