#include "prompt.h"

#include <dlfcn.h>
#include <termios.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cwchar>
#include <memory>

#include "core/globals.h"
#include "eval/apply.h"
#include "host/host.h"
#include "ipc/descriptor.h"
#include "ipc/ipc.h"

namespace {

// A function or variable of libedit, or null if the library is not installed.
template <class Symbol>
Symbol* editor_symbol(const char* name) {
  static void* const library = [] {
    void* copy = dlopen("$ORIGIN/../lib/kiln/" KILN_LIBEDIT_COPY, RTLD_NOW);
    return copy ? copy : dlopen(KILN_LIBEDIT, RTLD_NOW);
  }();
  return library ? reinterpret_cast<Symbol*>(dlsym(library, name)) : nullptr;
}

// libedit calls this for each key, and takes the result as a wide character.
int read_key(std::FILE*) noexcept try {
  std::mbstate_t state{};
  while (q::serve_until_input()) {
    char byte = 0;
    const auto count = q::read_some(STDIN_FILENO, {&byte, 1});
    if (!count) break;
    if (*count == 0) continue;
    wchar_t key = 0;
    const size_t result = std::mbrtowc(&key, &byte, 1, &state);
    if (result <= 1) return key;
    if (result == static_cast<size_t>(-1)) state = {};
  }
  return EOF;
} catch (...) {
  q::print_error(q::current_error());
  return EOF;
}

// The terminal's modes from before libedit changed them, while it is editing a line.
std::optional<termios> modes_to_restore;

// A callback may call `exit` in the middle of a line.
void restore_terminal() {
  if (modes_to_restore) tcsetattr(STDIN_FILENO, TCSANOW, &*modes_to_restore);
}

std::optional<std::string> edit_line(char* (*readline)(const char*), const std::string& prompt) {
  [[maybe_unused]] static const int registered = std::atexit(restore_terminal);
  if (auto* hook = editor_symbol<int (*)(std::FILE*)>("rl_getc_function")) *hook = read_key;
  if (termios modes{}; tcgetattr(STDIN_FILENO, &modes) == 0) modes_to_restore = modes;
  const std::unique_ptr<char, decltype(&std::free)> edited(readline(prompt.c_str()), std::free);
  modes_to_restore.reset();
  if (!edited) {
    // Ctrl-C abandons the line; only Ctrl-D ends the session.
    if (!q::interrupted) return std::nullopt;
    q::print("\n");
    return "";
  }
  if (*edited) editor_symbol<int(const char*)>("add_history")(edited.get());
  return edited.get();
}

}  // namespace

std::optional<std::string> read_statement(bool prompted) {
  q::serve_pending();
  const std::string context = q::current_context();
  const std::string prompt = prompted ? "q" + (context.empty() ? "" : "." + context) + ")" : "";
  if (auto* readline = prompted ? editor_symbol<char*(const char*)>("readline") : nullptr)
    return edit_line(readline, prompt);
  q::print(prompt);
  return q::read_input_line(q::serve_until_input);
}
