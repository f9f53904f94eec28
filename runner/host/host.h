// The world outside the interpreter: files, processes, extensions and the wire format.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "core/value.h"
#include "ipc/message.h"

namespace q {

struct Session {
  std::string script;                     // .z.f
  std::vector<std::string> arguments;     // .z.x
  std::vector<std::string> command_line;  // .z.X
  bool quiet = false;                     // .z.q

  // Whether SIGTERM waits for the current task. If not, as in a start-up script with no .z.exit, it
  // kills the process at once.
  std::atomic<bool> defers_termination = false;

  // For fuzzing: files, handles, the timer, the environment, the shell, extensions and exit all
  // signal 'access.
  bool sealed = false;
};
inline Session session;

inline void check_unsealed() {
  if (session.sealed) fail("access");
}

// script.cpp

// Defines the keywords. Call it before evaluating anything.
void start_interpreter();

// Evaluates one statement, and prints its result as the console does.
void run_and_print(std::string_view statement);
void load_script(const std::string& name);

// Where to look for a script or library: as given, under $QHOME, then beside the installation.
std::vector<std::filesystem::path> search_path(const std::string& name,
                                               std::string_view home_folder);

// files.cpp

void print(std::string_view text);
void print_error(const Error& error);
Value show(const Value& x);
Value write_handle(const Value& handle, const Value& x);

// What applying a handle to `x` writes to a file. A negative handle writes lines.
std::string text_for_handle(const Value& x, bool as_lines);

// Signals what the operating system said about the last call on a path.
[[noreturn]] void fail_with_errno(const std::string& path);
std::string file_path(const Value& name);
void write_file(const std::string& path, std::string_view bytes);
Value read_bytes(const Value& source);
Value read_lines(const Value& source);
Value file_binary(const Value& x, const Value& y);
bool is_data_file(std::string_view first_bytes);
Value read_data_file(const Value& name);
void write_data_file(const Value& name, const Value& x);
Value list_directory(const Value& name);
Value delete_file(const Value& name);
Value file_size(const Value& name);

// input.cpp

// The next line of standard input, or nothing at its end. `wait` returns true when there is input,
// or false to give up, and the line is then empty.
std::optional<std::string> read_input_line(bool (*wait)());

// serialise.cpp

Value serialise(const Value& x);
Value deserialise(const Value& bytes);

// Signals 'limit if the message would be larger than `most_bytes`. An error leaves `out` as it was.
void append_message(std::string& out, MessageKind kind, const Value& x, size_t most_bytes);

// A value with no message header. Enumerations are not converted here, but signal 'nyi.
std::string encode_for_file(const Value& x);
Value decode_from_file(std::string_view bytes);

// The first of several encoded values, and its size in bytes. If the bytes end too soon, `value` is
// empty and `size` is a lower bound.
struct Decoded {
  Value value;
  size_t size = 0;
};
Decoded decode_first(std::string_view bytes);

// system.cpp

Value system_command(std::string_view command);
Value system_keyword(const Value& command);

// A variable of `.z`, or nothing.
Value system_variable(std::string_view name);
Value shift_zone(const Value& x, bool to_local);
Value get_environment(const Value& name);
Value set_environment(const Value& name, const Value& text);
[[noreturn]] void exit_process(int64_t status);

// extension.cpp

Value dynamic_load(const Value& library, const Value& function);
Value call_extension(const Value& function, Arguments arguments);

// The error that `krr` has recorded on this thread, or null.
const char*& pending_error();

}  // namespace q
