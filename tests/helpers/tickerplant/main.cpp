// A tickerplant for tests and benchmarks. docs/testing.md describes it.
#include <iostream>

#include "date.h"
#include "publisher.h"

extern "C" int khp(const char* host, int port);

namespace tick {
namespace {

constexpr const char* usage =
    "Usage: tickerplant [--port N] [--credentials USER:PASSWORD] [--schema FILE] [--log FOLDER]\n"
    "                   [--date YYYY.MM.DD] [--table FILE]";

struct Settings {
  uint16_t port = 0;
  std::optional<std::string> credentials;
  Object schemas, table;
  Publisher::Options publishing;
};

// A file that q's `set` wrote.
Object read_data_file(const std::string& path) {
  constexpr std::string_view magic = "\xff\x01";
  const std::string bytes = read_file(path);
  if (!bytes.starts_with(magic)) throw Error(path + " is not a file that `set` wrote");
  return decode_without_header(std::string_view(bytes).substr(magic.size()));
}

Settings read_settings(const std::vector<std::string>& words) {
  Settings settings;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& flag = words[i];
    if (++i == words.size()) throw Error(usage);
    const std::string& value = words[i];
    if (flag == "--port") {
      const char* end = value.data() + value.size();
      const auto [stop, error] = std::from_chars(value.data(), end, settings.port);
      if (stop != end || error != std::errc()) throw Error(usage);
    } else if (flag == "--credentials") {
      settings.credentials = value;
    } else if (flag == "--schema") {
      settings.schemas = read_data_file(value);
    } else if (flag == "--table") {
      settings.table = read_data_file(value);
    } else if (flag == "--log") {
      settings.publishing.log_folder = value;
    } else if (flag == "--date") {
      settings.publishing.date = read_date(value);
    } else {
      throw Error(usage);
    }
  }
  return settings;
}

[[noreturn]] void serve(const Settings& settings) {
  Calls calls;
  Publisher publisher(calls, settings.publishing);
  if (settings.schemas->t != type::unary) publisher.define_tables(settings.schemas);
  define_stored_table(calls, settings.table);
  define_test_calls(calls);
  Server server(settings.port, settings.credentials);
  std::cout << server.port() << '\n' << std::flush;
  server.run({[&](Client& client, std::string_view message) { calls.handle(client, message); },
              [&](Client& client) { publisher.unsubscribe(client); }});
}

}  // namespace
}  // namespace tick

int main(int count, char** words) try {
  khp("", -1);  // with no host and port -1, this only initialises the library
  tick::serve(tick::read_settings({words + 1, words + count}));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
