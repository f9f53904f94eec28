// Loading scripts, and the prelude.
#include <algorithm>
#include <cstdlib>

#include "eval/apply.h"
#include "eval/evaluate.h"
#include "host/host.h"
#include "parse/lexer.h"
#include "prelude.h"

namespace q {

void start_interpreter() {
  clear_globals();
  define_primitives();
  for (const Statement& statement : split_script(prelude_source)) evaluate_text(statement.text);
}

void run_and_print(std::string_view statement) { show(evaluate_text(statement)); }

std::vector<std::filesystem::path> search_path(const std::string& name,
                                               std::string_view home_folder) {
  check_unsealed();
  std::vector<std::filesystem::path> places{std::filesystem::path(".") / name};
  if (name.starts_with('/')) return places;
  if (const char* home = std::getenv("QHOME"))
    places.push_back(std::filesystem::path(home) / home_folder / name);
  std::error_code error;
  const auto executable = std::filesystem::read_symlink("/proc/self/exe", error);
  if (!error) places.push_back(executable.parent_path().parent_path() / "lib" / name);
  return places;
}

void load_script(const std::string& name) {
  std::error_code ignored;
  const auto places = search_path(name, "");
  const auto found = std::ranges::find_if(
      places, [&](const auto& place) { return std::filesystem::exists(place, ignored); });
  const std::string path =
      found == places.end() || found == places.begin() ? name : found->string();
  // A folder is a database.
  if (found != places.end() &&
      (std::filesystem::is_directory(path, ignored) || name.ends_with(".k")))
    fail("nyi");
  const Value file = read_bytes(symbol(":" + path));
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  std::string_view script = file.text();
  if (script.starts_with(byte_order_mark)) script.remove_prefix(byte_order_mark.size());

  struct ContextKeeper {
    Symbol outer = current_context();
    ~ContextKeeper() { current_context() = outer; }
  } const keeper;
  for (const Statement& statement : split_script(script)) {
    try {
      run_and_print(statement.text);
    } catch (...) {
      Error error = current_error();
      const std::string_view before = std::string_view(statement.text).substr(0, error.offset);
      const size_t start = before.rfind('\n') + 1;
      const std::string source =
          statement.text.substr(start, statement.text.find('\n', start) - start);
      const std::string line = std::to_string(statement.line + std::ranges::count(before, '\n'));
      error.trace.append("  ").append(path).append(":").append(line).append(": ").append(source) +=
          '\n';
      error.offset = 0;
      throw error;
    }
  }
}

}  // namespace q
