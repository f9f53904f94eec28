// Signals, handled so that the host's own handlers are as they were afterwards.
#pragma once

#include <csignal>

namespace kiln {

// Catches Ctrl-C for as long as it lives. The C API has no way to ask q whether it has come.
class InterruptCatcher {
 public:
  // Several may live at once, on any threads. The last to go puts the host's handler back.
  InterruptCatcher();
  ~InterruptCatcher();
  InterruptCatcher(const InterruptCatcher&) = delete;
  InterruptCatcher& operator=(const InterruptCatcher&) = delete;

  bool has_caught() const;

 private:
  unsigned caught_before_;
};

// Blocks SIGPIPE, which writing to a dead peer raises in the thread that wrote. Threads that start
// meanwhile inherit the block for good, so the host's handlers need not change.
class PipeSignalBlock {
 public:
  PipeSignalBlock();
  ~PipeSignalBlock();
  PipeSignalBlock(const PipeSignalBlock&) = delete;
  PipeSignalBlock& operator=(const PipeSignalBlock&) = delete;

 private:
  sigset_t pipe_{}, before_{};
};

}  // namespace kiln
