#include "io/progress.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iomanip>

#include "base/error.h"
#include "os/process.h"

namespace kiln::io {
namespace {

constexpr std::chrono::milliseconds redraw_interval{100};
constexpr int64_t widest_bar = 40;
constexpr const char* clear_line = "\r\x1b[K";

// Counts in full, and measurements to four digits.
std::string figure_text(double value) {
  if (std::isnan(value)) return "0n";
  if (std::isinf(value)) return value > 0 ? "0w" : "-0w";
  const bool whole = value == std::trunc(value) && std::abs(value) < 1e15;
  return whole ? text(static_cast<int64_t>(value)) : text(std::setprecision(4), value);
}

}  // namespace

std::string figures_text(const Figures& figures) {
  std::string line;
  for (const auto& [name, value] : figures) line += text("  ", name, " ", figure_text(value));
  return line;
}

void print(std::string_view words) {
  std::fwrite(words.data(), 1, words.size(), stdout);
  std::fflush(stdout);
}

ProgressDisplay::ProgressDisplay(int64_t epochs)
    : epochs_(epochs), on_terminal_(prints_to_terminal()) {}

void ProgressDisplay::note(std::string_view line) {
  erase();
  print(text(line, "\n"));
}

void ProgressDisplay::batch(int64_t epoch, double fraction, double loss) {
  if (!due()) return;
  next_draw_ = Clock::now() + redraw_interval;
  const double done = fraction > 0 ? std::min(fraction, 1.0) : 0;
  // The last column stays free: a line that wraps cannot be erased.
  const int64_t room = console_width() - 1;
  std::string line = heading(epoch);
  const std::string status = text(std::setw(4), static_cast<int>(100 * done), "%  loss ", std::left,
                                  std::setw(10), figure_text(loss));
  const int64_t cells = std::min(widest_bar, room - std::ssize(line) - std::ssize(status) - 4);
  if (cells > 0) {
    const auto filled = static_cast<int64_t>(done * static_cast<double>(cells));
    line += text("  [", std::string(filled, '#'), std::string(cells - filled, '.'), "]");
  }
  print(clear_line + (line + status).substr(0, room));
  bar_shown_ = true;
}

void ProgressDisplay::epoch(int64_t epoch, const Figures& figures) {
  note(heading(epoch) + figures_text(figures));
}

void ProgressDisplay::erase() {
  if (std::exchange(bar_shown_, false)) print(clear_line);
}

std::string ProgressDisplay::heading(int64_t epoch) const {
  const std::string last = text(epochs_);
  return text("epoch ", std::setw(static_cast<int>(last.size())), epoch, "/", last);
}

}  // namespace kiln::io
