// The side effects of `fit`: it prints, logs and checkpoints on rank 0 alone, and it calls the
// user's callback and watches for Ctrl-C.
#pragma once

#include "api/tables/fit_options.h"
#include "io/event_log.h"
#include "io/progress.h"
#include "os/signals.h"

namespace kiln::api {

class FitReporter final : public train::FitObserver {
 public:
  // If `model` is null, as in `learn`, there is no checkpoint, and only the progress bar is shown.
  FitReporter(train::ModelPointer model, FitExtras extras, int64_t epochs, bool is_root);

  void stop_if_interrupted() const;
  // Erases the bar, since the chunk's function may print.
  void before_reading_chunk();

  void begin(const data::Encoding& encoding) override;
  void after_batch(int64_t epoch, double fraction, double mean_loss) override;
  bool after_epoch(const train::Progress& progress, const data::RowCounts& rows) override;
  void save() override;

 private:
  void note_rows_left_out(io::ProgressDisplay& display, const data::RowCounts& rows) const;

  const train::ModelPointer model_;
  const FitExtras extras_;
  const bool is_root_;
  const InterruptCatcher interrupt_;
  std::optional<io::ProgressDisplay> display_;
  std::optional<io::EventLog> log_;
  bool weighs_rows_ = false, is_first_epoch_ = true;
};

// Makes the job call `action` before it reads each chunk.
void before_each_chunk(train::FitJob& job, std::function<void()> action);

}  // namespace kiln::api
