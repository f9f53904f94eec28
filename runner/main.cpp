// The `kiln` command: runs a script, then reads statements from standard input.
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <clocale>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <optional>

#include "core/globals.h"
#include "core/workspace.h"
#include "eval/apply.h"
#include "host/host.h"

namespace {

constexpr std::string_view usage =
    "Usage: kiln [script.q] [arguments]\n"
    "\n"
    "Runs a q script, then reads q from standard input until it ends or `exit` is called.\n"
    "The script sees its arguments in .z.x.\n"
    "\n"
    "  -q         print no banner and no prompt\n"
    "  -w MB      limit q's heap, which grows by 64 MB at a time\n"
    "  --help     print this text\n"
    "  --version  print the version\n";

constexpr std::string_view version = "kiln " KILN_VERSION "\n";

// A function of libedit, or null if the library is not installed.
template <class Function>
Function* editor_function(const char* name) {
  static void* const library = [] {
    void* copy = dlopen("$ORIGIN/../lib/kiln/" KILN_LIBEDIT_COPY, RTLD_NOW);
    return copy ? copy : dlopen(KILN_LIBEDIT, RTLD_NOW);
  }();
  return library ? reinterpret_cast<Function*>(dlsym(library, name)) : nullptr;
}

std::optional<std::string> read_line(bool prompted) {
  const std::string context = q::current_context();
  const std::string prompt = prompted ? "q" + (context.empty() ? "" : "." + context) + ")" : "";
  if (auto* readline = prompted ? editor_function<char*(const char*)>("readline") : nullptr) {
    const std::unique_ptr<char, decltype(&std::free)> edited(readline(prompt.c_str()), std::free);
    if (!edited) {
      // Ctrl-C abandons the line; only Ctrl-D ends the session.
      if (!q::interrupted) return std::nullopt;
      q::print("\n");
      return "";
    }
    if (*edited) editor_function<int(const char*)>("add_history")(edited.get());
    return edited.get();
  }
  q::print(prompt);
  std::string line;
  if (!std::getline(std::cin, line)) return std::nullopt;
  return line;
}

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
  if (interactive) std::signal(SIGINT, [](int) { q::interrupted = true; });
  if (prompted) std::setlocale(LC_CTYPE, "");
  if (!attempt(q::start_interpreter)) return EXIT_FAILURE;
  const std::string script = q::session.script;
  if (prompted && script.empty()) q::print(std::string(version) + "Leave with \\\\ or Ctrl-D.\n");
  bool succeeded = script.empty() || attempt([&] { q::load_script(script); });
  if (!succeeded && !interactive) q::exit_process(EXIT_FAILURE);
  while (const auto line = read_line(prompted)) {
    q::interrupted = false;
    succeeded &= attempt([&] { q::run_and_print(*line); });
    q::interrupted = false;
  }
  q::exit_process(succeeded || interactive ? EXIT_SUCCESS : EXIT_FAILURE);
}

}  // namespace

int main(int count, char** words) {
  int status = EXIT_FAILURE;
  attempt([&] { status = run({words, words + count}); });
  return status;
}
