// The event loop, which serves connections and the timer between statements on standard input.
#include <unistd.h>

#include "eval/apply.h"
#include "host/host.h"
#include "ipc/dispatch.h"
#include "ipc/ipc.h"

namespace q {
namespace {

using std::chrono::steady_clock;

// So that a busy connection does not starve the others, or standard input.
constexpr int most_messages_in_a_turn = 64;

std::chrono::milliseconds tick_interval{0};
Deadline next_tick = never;

bool tick_is_due() { return next_tick != never && steady_clock::now() >= next_tick; }

bool is_idle() { return connections.empty() && next_tick == never; }

void exit_if_terminated() {
  if (termination_requested()) exit_process(0);
}

void send_all_queued() {
  for (const auto& [handle, connection] : connections) connection->send_queued();
}

void run_timer() {
  // Ticks keep to their schedule, but those that were missed are not made up.
  next_tick += tick_interval * ((steady_clock::now() - next_tick) / tick_interval + 1);
  run_callback(GlobalName(".z.ts"), system_variable(".z.p"));
}

void serve_connection(Connection& connection, short ready_events) {
  try {
    // With a backlog, more input stays in the socket, which slows the sender down.
    if (connection.is_open() && !connection.has_message()) connection.transfer(ready_events);
    for (int i = 0; i < most_messages_in_a_turn && connection.is_open(); ++i) {
      if (!connection.has_message()) {
        if (connection.has_ended()) lose_connection(connection);
        return;
      }
      dispatch(connection, connection.take_message());
      send_all_queued();
      if (termination_requested() || tick_is_due()) return;
    }
  } catch (...) {
    print_error(current_error());
    lose_connection(connection);
  }
}

// One iteration of the loop. Returns whether the descriptor `input`, negative for none, is
// readable.
bool serve_once(int input, Deadline deadline) {
  // Static, to keep their memory between iterations. That is safe as q code never re-enters the
  // loop.
  static std::vector<pollfd> polled;
  static std::vector<std::shared_ptr<Connection>> served;
  exit_if_terminated();
  send_all_queued();
  polled.clear();
  for (const auto& [handle, connection] : connections) {
    polled.push_back({handle, connection->wanted_events(), 0});
    served.push_back(connection);
    if (connection->has_message() || connection->has_ended()) deadline = {};
  }
  polled.push_back({signal_descriptor(), POLLIN, 0});
  polled.push_back({input, POLLIN, 0});
  wait_for(polled, std::min(deadline, next_tick));
  if (polled[served.size()].revents) clear_signal_descriptor();
  // Ctrl-C during the wait is meant for the prompt, not for the next callback.
  if (!interrupted) {
    for (size_t i = 0; i < served.size() && !termination_requested(); ++i)
      serve_connection(*served[i], polled[i].revents);
    if (tick_is_due() && !termination_requested()) run_timer();
    send_all_queued();
  }
  served.clear();
  exit_if_terminated();
  return polled.back().revents != 0;
}

}  // namespace

int32_t timer_interval() { return static_cast<int32_t>(tick_interval.count()); }

void set_timer_interval(int32_t milliseconds) {
  check_unsealed();
  tick_interval = std::chrono::milliseconds(milliseconds);
  next_tick = milliseconds > 0 ? steady_clock::now() + tick_interval : never;
}

void serve_pending() {
  exit_if_terminated();
  if (!is_idle()) serve_once(-1, {});
}

bool serve_until_input() {
  while (!interrupted) {
    if (serve_once(STDIN_FILENO, never)) return true;
  }
  return false;
}

void serve_until_idle() {
  while (!is_idle()) {
    interrupted = false;
    serve_once(-1, never);
  }
}

}  // namespace q
