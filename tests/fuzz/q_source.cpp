// Parses and runs the input as a q script, and displays each result.
#include <map>
#include <thread>

#include "core/globals.h"
#include "parse/lexer.h"
#include "sealed.h"
#include "text/text.h"
#include "verbs/verbs.h"

namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds patience{50};
std::atomic<Clock::time_point> deadline = Clock::time_point::max();

// Stops endless loops. It must keep on, since a script can trap 'stop.
[[noreturn]] void interrupt_when_late() {
  for (;;) {
    const bool late = Clock::now() > deadline.load();
    if (late) q::interrupted = true;
    std::this_thread::sleep_for(late ? std::chrono::microseconds(20) : patience);
  }
}

// Much quicker than running the prelude again.
void restore_namespaces() {
  static const auto namespaces = [] {
    std::map<std::string, q::Value> all;
    const q::Value names = q::namespace_names();
    for (const q::Symbol name : names.items<q::Symbol>()) {
      const std::string path = std::string(".") + name;
      all.emplace(path, q::get_global(path));
    }
    return all;
  }();
  q::clear_globals();
  for (const auto& [path, value] : namespaces) q::GlobalName(path).set(value);
}

}  // namespace

void fuzz_q_source(std::string_view input) {
  [[maybe_unused]] static const bool watching = (std::thread(interrupt_when_late).detach(), true);
  start_sealed_interpreter();
  restore_namespaces();
  q::console = {};
  q::seed_random(1);
  q::interrupted = false;

  deadline = Clock::now() + patience;
  for (const q::Statement& statement : q::split_script(input)) {
    accepts<q::Error>([&] { q::run_and_print(statement.text); });
    if (Clock::now() > deadline.load()) break;
  }
  deadline = Clock::time_point::max();
}
