// What kdb+tick's tickerplant does when it has no timer: logs each update and publishes it at once.
#pragma once

#include <set>

#include "calls.h"
#include "log.h"

namespace tick {

class Publisher {
 public:
  struct Options {
    std::filesystem::path log_folder;  // empty for no log
    std::optional<int> date;           // by default that of the latest log, or else today
  };

  // Defines the calls in `.u`.
  Publisher(Calls& calls, Options options);
  Publisher(const Publisher&) = delete;
  Publisher& operator=(const Publisher&) = delete;

  // Takes a dictionary from names to tables, whose rows are ignored.
  void define_tables(const Object& schemas);
  void unsubscribe(Client& client);

 private:
  struct Table {
    Object schema;
    std::map<Client*, std::set<std::string>> subscribers;  // with no symbols for all of them
  };

  Table& table_named(const Object& name);
  Object table_names() const;
  Object subscribe(Client& client, const Object& name, const Object& symbols);
  void update(const Object& name, const Object& data);
  void publish(const Object& name, const Object& rows);
  void end_day();
  void open_log();

  Options options_;
  int date_;
  std::map<std::string, Table> tables_;
  std::optional<Log> log_;
};

}  // namespace tick
