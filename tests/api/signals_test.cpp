// The host's handling of signals is as it was. The interpreter is the host, since `fit` must call
// q.
#include <gtest/gtest.h>

#include <csignal>
#include <map>
#include <string>
#include <vector>

#include "eval/evaluate.h"
#include "host/host.h"
#include "text/text.h"

namespace {

volatile std::sig_atomic_t last_signal = 0;

void plain_handler(int signal) { last_signal = signal; }
void detailed_handler(int signal, siginfo_t* /*details*/, void* /*context*/) {
  last_signal = signal;
}

std::string members(const sigset_t& set) {
  std::string text;
  for (int signal = 1; signal < NSIG; ++signal) {
    if (sigismember(&set, signal) == 1) text += " " + std::to_string(signal);
  }
  return text;
}

std::string address(auto* pointer) { return std::to_string(reinterpret_cast<uintptr_t>(pointer)); }

std::map<std::string, std::string> signal_state() {
  std::map<std::string, std::string> state;
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) != 0) continue;  // the C library's own
    state["signal " + std::to_string(signal)] = address(action.sa_handler) + " flags " +
                                                std::to_string(action.sa_flags) + " mask" +
                                                members(action.sa_mask);
  }
  sigset_t blocked;
  pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
  state["blocked"] = members(blocked);
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  state["stack"] = address(stack.ss_sp) + " size " + std::to_string(stack.ss_size) + " flags " +
                   std::to_string(stack.ss_flags);
  return state;
}

// With flags and masks, which saving and restoring by `signal` would lose.
void install_handlers() {
  for (int signal = 1; signal <= SIGRTMAX; ++signal) {
    const bool is_reserved = signal > SIGSYS && signal < SIGRTMIN;
    if (signal == SIGKILL || signal == SIGSTOP || is_reserved) continue;
    struct sigaction action{};
    // A real crash ends the test, where it would otherwise be retried for ever.
    action.sa_flags = SA_ONSTACK | (signal == SIGINT ? SA_NODEFER : SA_RESETHAND);
    if (signal % 2 == 0) {
      action.sa_sigaction = detailed_handler;
      action.sa_flags |= SA_SIGINFO;
    } else {
      action.sa_handler = plain_handler;
    }
    sigaddset(&action.sa_mask, SIGUSR1);
    ASSERT_EQ(sigaction(signal, &action, nullptr), 0) << signal;
  }
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGUSR2);
  ASSERT_EQ(pthread_sigmask(SIG_BLOCK, &blocked, nullptr), 0);
}

class AlternateStack {
 public:
  AlternateStack() {
    const stack_t own{.ss_sp = memory_.data(), .ss_size = memory_.size()};
    EXPECT_EQ(sigaltstack(&own, &before_), 0);
  }
  ~AlternateStack() { sigaltstack(&before_, nullptr); }

 private:
  std::vector<char> memory_ = std::vector<char>(1 << 18);
  stack_t before_{};
};

std::string result_of(const std::string& code) {
  try {
    return q::one_line(q::evaluate_text(code));
  } catch (const q::Error& error) {
    return "'" + error.message;
  }
}

kdb::K interrupt(kdb::K /*ignored*/) { return kdb::kb(raise(SIGINT) == 0); }

TEST(Signals, AreLeftAsTheyWereFound) {
  q::start_interpreter();
  const AlternateStack stack;
  install_handlers();
  const auto found = signal_state();
  const auto expect = [&](const std::string& code, const std::string& result) {
    EXPECT_EQ(result_of(code), result) << code;
    EXPECT_EQ(signal_state(), found) << "after " << code;
  };

  expect("kiln:((`$\"" KILN_FOLDER "/kiln\")2:(`api;1))[]; type kiln", "99h");
  expect("kiln.setting(`threads;2); count kiln.mm(300 300#1e;300 300#1e)", "300");
  expect(
      "t:([]a:1 2 3 4f;y:0 1 0 1f); opts:`epochs`quiet!(3;1b);"
      "new:{net:kiln.module kiln.seq(`sequential;(`linear;1;32);x;(`linear;32;1));"
      "  kiln.model(net;kiln.loss`mse;kiln.opt(`sgd;net))};"
      "m:new`relu; count kiln.fit[m;t;opts]",
      "3");
  expect("count kiln.score[kiln.compile[m;::];t]", "4");
  expect("@[kiln.mm;(2 3#1e;2 3#1e);3#]", "\"mm:\"");
  expect("@[kiln.fit[new(`callback;\"{[m;x] '`oops}\");t];opts;-4#]", "\"oops\"");

  // `fit` does borrow the interrupt, and gives it back after one has come.
  kdb::r0(kdb::k(0, "{interrupt::x}", kdb::dl(reinterpret_cast<void*>(interrupt), 1), nullptr));
  expect(
      "calls:0; once:{[m;x] if[2=calls+:1;interrupt[]]; kiln.add(x;0)};"
      "@[kiln.fit[new`callback`once`once;t];opts;16#]",
      "\"fit: interrupted\"");
  EXPECT_EQ(last_signal, 0);
  raise(SIGINT);
  EXPECT_EQ(last_signal, SIGINT);
}

}  // namespace
