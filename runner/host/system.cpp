// System commands, the `.z` variables and the environment.
#include <sched.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "core/order.h"
#include "core/workspace.h"
#include "eval/apply.h"
#include "eval/evaluate.h"
#include "host/host.h"
#include "ipc/descriptor.h"
#include "ipc/ipc.h"
#include "text/calendar.h"
#include "text/text.h"
#include "verbs/verbs.h"

namespace q {
namespace {

Value run_shell(const std::string& command) {
  check_unsealed();
  // NOLINTNEXTLINE(bugprone-command-processor): this is what `system` is for
  std::FILE* pipe = popen(command.c_str(), "r");
  if (!pipe) fail("os");
  std::string output;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) output += static_cast<char>(c);
  if (pclose(pipe) != 0) fail("os");
  return string_list(split_lines(output));
}

int32_t setting_value(std::string_view text) {
  const Value number = read_atom(type::int32, text);
  if (is_null(number->i)) fail("domain");
  return number->i;
}

// \t and \ts, with an optional count after a colon.
Value time_code(std::string_view word, std::string_view code) {
  const size_t colon = word.find(':');
  if (code.empty()) fail("nyi");
  const int32_t times = colon == std::string_view::npos ? 1 : setting_value(word.substr(colon + 1));
  const Node parsed = code.starts_with('\\') ? Node() : parse(code, current_context());
  reset_workspace_peak();
  const Count before = workspace().used_bytes;
  const auto start = std::chrono::steady_clock::now();
  for (int32_t i = 0; i < times; ++i)
    code.starts_with('\\') ? evaluate_text(code) : run_statements(parsed);
  const Value elapsed = int64(std::chrono::duration_cast<std::chrono::milliseconds>(
                                  std::chrono::steady_clock::now() - start)
                                  .count());
  return word.starts_with("ts") ? list_of({elapsed, int64(workspace().peak_used_bytes - before)})
                                : elapsed;
}

Value timer_setting(std::string_view milliseconds) {
  if (milliseconds.empty()) return int32(timer_interval());
  set_timer_interval(setting_value(milliseconds));
  return identity();
}

// \x, which gives a callback its default behaviour again.
Value expunge(std::string_view name) {
  constexpr std::string_view space = ".z.";
  if (!name.starts_with(space) || !is_callback(name.substr(space.size()))) fail("nyi");
  if (Value* all = GlobalName(".z").slot())
    *all = drop(enlist(symbol(name.substr(space.size()))), *all);
  return identity();
}

Value change_context(std::string_view name) {
  if (name.empty()) return symbol(std::string(".") + current_context());
  if (!name.starts_with('.')) fail(name);
  if (name.find('.', 1) != std::string_view::npos) fail("nyi");
  current_context() = intern(name.substr(1));
  return identity();
}

Value change_folder(const std::string& path) {
  check_unsealed();
  std::error_code ignored;  // chdir reports it
  if (path.empty()) return string(std::filesystem::current_path(ignored).string());
  std::filesystem::create_directories(path, ignored);
  if (chdir(path.c_str()) != 0) fail_with_errno(path);
  return identity();
}

Value console_size(std::string_view sizes) {
  if (sizes.empty()) return list_of({int32(console.rows), int32(console.columns)});
  const size_t space = sizes.find(' ');
  if (space == std::string_view::npos) fail("domain");
  const int32_t rows = setting_value(sizes.substr(0, space)),
                width = setting_value(sizes.substr(space));
  console.rows = std::clamp(rows, 10, 2000);
  console.columns = std::clamp(width, 10, 2000);
  return identity();
}

// Used, heap, peak, the limit from -w or 0, mapped, physical.
Value memory_figures() {
  const Workspace now = workspace();
  return vector_of(type::int64,
                   std::vector<int64_t>{now.used_bytes, now.heap_bytes, now.peak_heap_bytes,
                                        now.limit_bytes, 0, physical_bytes()});
}

// The variables (v), functions (f) or tables (a) of a namespace.
Value list_names(char kind, std::string_view space) {
  const Value all = get_global(space.empty() ? std::string(".") + current_context() : space);
  if (!is_record(all)) fail("type");
  std::vector<Symbol> names;
  for (Count i = 0; i < count(all); ++i) {
    const Value x = item(values(all), i);
    const Symbol name = keys(all).data<Symbol>()[i];
    if (*name &&
        (kind == 'a' ? x.is(type::table) || is_keyed_table(x) : x.is_function() == (kind == 'f')))
      names.push_back(name);
  }
  const Value found = vector_of(type::symbol, names);
  return call(found, grade(found, false));
}

Value setting(char letter, std::string_view argument) {
  if (argument.empty())
    return int32(letter == 'P'   ? console.precision
                 : letter == 'S' ? random_seed()
                                 : console.day_first);
  const int32_t number = setting_value(argument);
  if (letter == 'P') console.precision = std::clamp(number, 0, 17);
  if (letter == 'S') seed_random(number);
  if (letter == 'z') console.day_first = number != 0;
  return identity();
}

Value clock_variable(char letter) {
  const auto since_1970 =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch());
  const Value now =
      atom_of<int64_t>(type::timestamp, since_1970.count() - unix_epoch_days * nanoseconds_per_day);
  return cast_to(type_of_letter(to_lower(letter)), is_upper(letter) ? shift_zone(now, true) : now);
}

Value strings_of(const std::vector<std::string>& texts) {
  return string_list({texts.begin(), texts.end()});
}

int64_t utc_offset(int64_t timestamp) {
  const std::time_t seconds =
      floor_divide(timestamp, nanoseconds_per_second) + unix_epoch_days * 86'400;
  std::tm local{};
  localtime_r(&seconds, &local);
  return local.tm_gmtoff * nanoseconds_per_second;
}

}  // namespace

Value system_command(std::string_view command) {
  check_stack();
  const size_t space = std::min(command.find_first_of(" \t\n"), command.size());
  const std::string_view word = command.substr(0, space),
                         rest = trimmed(command.substr(std::min(space + 1, command.size())));
  if (word == "t") {
    const std::string_view number =
        rest.starts_with('/') ? "" : trimmed(rest.substr(0, rest.find(" /")));
    if (number.empty() || all_digits(number)) return timer_setting(number);
  }
  if (word == "t" || word == "ts" || word.starts_with("t:") || word.starts_with("ts:"))
    return time_code(word, rest);
  const std::string argument(trimmed(word == "l" || word == "cd" ? rest.substr(0, rest.find(" /"))
                                                                 : rest.substr(0, rest.find('/'))));
  if (word == "\\") exit_process(0);
  if (word == "cd") return change_folder(argument);
  if (word.size() > 1) return run_shell(std::string(command));
  switch (word.empty() ? ' ' : word[0]) {
    case 'l':
      if (argument.empty()) fail("nyi");
      load_script(argument.substr(argument.starts_with(':')));
      return identity();
    case 'd':
      return change_context(argument);
    case 'c':
      return console_size(argument);
    case 'w':
      if (!argument.empty()) fail("nyi");
      return memory_figures();
    case 'x':
      return expunge(argument);
    case 'a':
    case 'f':
    case 'v':
      return list_names(word[0], argument);
    case 'P':
    case 'S':
    case 'z':
      return setting(word[0], argument);
    default:
      fail("nyi");
  }
}

Value system_keyword(const Value& command) {
  if (command.item_type() != type::character) fail("type");
  return system_command(command.text());
}

Value system_variable(std::string_view name) {
  if (name.size() != 4 || !name.starts_with(".z.")) return {};
  const char letter = name[3];
  if (std::string_view("pPnNtTdDzZ").find(letter) != std::string_view::npos)
    return clock_variable(letter);
  std::array<char, 256> host{};
  switch (letter) {
    case 'f':
      return symbol(session.script);
    case 'x':
      return strings_of(session.arguments);
    case 'X':
      return strings_of(session.command_line);
    case 'q':
      return boolean(session.quiet);
    case 'i':
      return int32(getpid());
    case 'u':
      return symbol(user_name());
    case 'w':
      return int32(calling_handle());
    case 'W':
      return queued_bytes_by_handle();
    case 'H':
      return with_attribute(keys(queued_bytes_by_handle()), Attribute::sorted);
    case 'o':
      return symbol("l64");
    case 'h':
      gethostname(host.data(), host.size() - 1);
      return symbol(host.data());
    default:
      return {};
  }
}

Value shift_zone(const Value& x, bool to_local) {
  if (!x.is_scalar())
    return x.is_vector()
               ? map_items(x, [&](const Value& part) { return shift_zone(part, to_local); })
               : descend(x, [&](const Value& part) { return shift_zone(part, to_local); });
  if (!x.is(-type::timestamp) && !x.is(-type::datetime)) fail("type");
  const int64_t instant = cast_to(type::timestamp, x)->j;
  const int64_t offset =
      to_local ? utc_offset(instant) : -utc_offset(wrapping_subtract(instant, utc_offset(instant)));
  return cast_to(x.item_type(), add(x, atom_of(type::timespan, offset)));
}

Value get_environment(const Value& name) {
  if (name.is(type::symbol)) return map_items(name, get_environment);
  if (!name.is(-type::symbol)) fail("type");
  check_unsealed();
  const char* text = std::getenv(name->s);
  return string(text ? text : "");
}

Value set_environment(const Value& name, const Value& text) {
  if (!name.is(-type::symbol) || !text.is(type::character)) fail("type");
  check_unsealed();
  if (setenv(name->s, std::string(text.text()).c_str(), 1) != 0) fail_with_errno(name->s);
  return identity();
}

void exit_process(int64_t status) {
  check_unsealed();
  static bool exiting = false;
  const Value handler = GlobalName(".z.exit").find();
  try {
    if (handler && !std::exchange(exiting, true))
      call(handler, int32(static_cast<int32_t>(status)));
  } catch (...) {
    print_error(current_error());
  }
  std::exit(static_cast<int>(status));
}

}  // namespace q
