#include "os/signals.h"

#include <atomic>
#include <mutex>

namespace kiln {
namespace {

std::atomic<unsigned> interrupts_caught = 0;
std::atomic<bool> interrupt_is_pending = false;
std::mutex catcher_mutex;
int live_catchers = 0;
struct sigaction host_interrupt_action;

// A second Ctrl-C before the first has been acted on is the host's, as the way out of a q callback
// that does not end.
void catch_interrupt(int signal, siginfo_t* details, void* context) {
  ++interrupts_caught;
  if (!interrupt_is_pending.exchange(true)) return;
  const struct sigaction& host = host_interrupt_action;
  if (host.sa_handler == SIG_DFL) {
    sigaction(signal, &host, nullptr);
    raise(signal);
  } else if (host.sa_handler != SIG_IGN) {
    (host.sa_flags & SA_SIGINFO) != 0 ? host.sa_sigaction(signal, details, context)
                                      : host.sa_handler(signal);
  }
}

}  // namespace

InterruptCatcher::InterruptCatcher() : caught_before_(interrupts_caught) {
  const std::scoped_lock lock(catcher_mutex);
  if (live_catchers++ > 0) return;
  interrupt_is_pending = false;
  sigaction(SIGINT, nullptr, &host_interrupt_action);
  if (host_interrupt_action.sa_handler == SIG_IGN) return;  // as for a job in the background
  struct sigaction own{};
  own.sa_sigaction = catch_interrupt;
  own.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGINT, &own, nullptr);
}

InterruptCatcher::~InterruptCatcher() {
  const std::scoped_lock lock(catcher_mutex);
  if (--live_catchers == 0) sigaction(SIGINT, &host_interrupt_action, nullptr);
}

bool InterruptCatcher::has_caught() const { return interrupts_caught != caught_before_; }

PipeSignalBlock::PipeSignalBlock() {
  sigemptyset(&pipe_);
  sigaddset(&pipe_, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &pipe_, &before_);
}

PipeSignalBlock::~PipeSignalBlock() {
  if (sigismember(&before_, SIGPIPE) == 1) return;
  const timespec at_once{};
  sigtimedwait(&pipe_, nullptr, &at_once);
  pthread_sigmask(SIG_UNBLOCK, &pipe_, nullptr);
}

}  // namespace kiln
