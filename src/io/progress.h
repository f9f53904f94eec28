// What training prints on stdout: a line for each epoch and, on a terminal, a progress bar.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kiln::io {

using Figures = std::vector<std::pair<std::string, double>>;

// Epochs count from 1. A console that cannot be written to is no reason to stop, so nothing fails.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(int64_t epochs);
  ~ProgressDisplay() { erase(); }
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;

  void note(std::string_view line);
  // Whether `batch` would redraw the bar now. If not, the caller need not fetch the loss.
  bool due() const { return on_terminal_ && Clock::now() >= next_draw_; }
  // `fraction` is the part of this epoch that is done.
  void batch(int64_t epoch, double fraction, double loss);
  void epoch(int64_t epoch, const Figures& figures);
  // Removes the bar, before something else writes to the console.
  void erase();

 private:
  using Clock = std::chrono::steady_clock;

  std::string heading(int64_t epoch) const;

  int64_t epochs_;
  bool on_terminal_;
  bool bar_shown_ = false;
  Clock::time_point next_draw_;
};

// "  loss 0.25  lr 0.001"
std::string figures_text(const Figures& figures);

// Writes to stdout and flushes, since q writes there too and does not share C's buffer.
void print(std::string_view words);

}  // namespace kiln::io
