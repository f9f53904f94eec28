// The `kiln` command: runs a script, then reads statements from standard input.
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cstdlib>

#include "core/workspace.h"
#include "eval/apply.h"
#include "host/host.h"
#include "ipc/descriptor.h"
#include "ipc/ipc.h"
#include "prompt.h"

namespace {

constexpr std::string_view usage =
    "Usage: kiln [script.q] [arguments]\n"
    "\n"
    "Runs a q script, then reads q from standard input until it ends or `exit` is called.\n"
    "Past the end of a file or pipe, it goes on while a connection is open or the timer is set.\n"
    "The script sees its arguments in .z.x.\n"
    "\n"
    "  -q         print no banner and no prompt\n"
    "  -w MB      limit q's heap, which grows by 64 MB at a time\n"
    "  --help     print this text\n"
    "  --version  print the version\n";

constexpr std::string_view version = "kiln " KILN_VERSION "\n";

// Prints any error, and says whether there was none.
template <class Action>
bool attempt(Action action) {
  try {
    action();
    return true;
  } catch (...) {
    q::print_error(q::current_error());
    return false;
  }
}

void read_command_line(const std::vector<std::string>& words) {
  q::session.command_line = words;
  for (size_t i = 1; i < words.size(); ++i) {
    if (i == 1 && !words[i].starts_with('-')) {
      q::session.script = words[i];
    } else if (words[i] == "-q") {
      q::session.quiet = true;
    } else if (words[i] == "-w") {
      int32_t megabytes = -1;
      if (++i < words.size())
        std::from_chars(words[i].data(), std::to_address(words[i].end()), megabytes);
      if (megabytes < 0) q::fail("-w needs a number of megabytes");
      // As in kdb+, the first slab is there whatever the limit.
      if (megabytes > 0) q::set_workspace_limit(std::max(q::Count{megabytes} << 20, q::slab_bytes));
    } else {
      q::session.arguments.push_back(words[i]);
    }
  }
}

int run(const std::vector<std::string>& words) {
  if (words.size() > 1 && (words[1] == "--help" || words[1] == "--version")) {
    q::print(words[1] == "--help" ? usage : version);
    return EXIT_SUCCESS;
  }
  read_command_line(words);
  const bool interactive = isatty(STDIN_FILENO);
  const bool prompted = interactive && !q::session.quiet;
  q::catch_signals(interactive);
  if (prompted) std::setlocale(LC_CTYPE, "");
  if (!attempt(q::start_interpreter)) return EXIT_FAILURE;
  const std::string script = q::session.script;
  if (prompted && script.empty()) q::print(std::string(version) + "Leave with \\\\ or Ctrl-D.\n");
  bool succeeded = script.empty() || attempt([&] { q::load_script(script); });
  if (!succeeded && !interactive) q::exit_process(EXIT_FAILURE);
  q::session.defers_termination = true;
  while (const auto line = read_statement(prompted)) {
    q::interrupted = false;
    succeeded &= attempt([&] { q::run_and_print(*line); });
    q::interrupted = false;
  }
  if (!interactive) q::serve_until_idle();
  q::exit_process(succeeded || interactive ? EXIT_SUCCESS : EXIT_FAILURE);
}

}  // namespace

int main(int count, char** words) {
  int status = EXIT_FAILURE;
  attempt([&] { status = run({words, words + count}); });
  return status;
}
