#include "publisher.h"

#include <algorithm>
#include <chrono>

#include "date.h"

namespace tick {
namespace {

constexpr std::string_view log_prefix = "sym";
constexpr int64_t nanoseconds_per_day = 86'400'000'000'000;

int64_t timestamp_now() {
  using namespace std::chrono;
  return nanoseconds(system_clock::now() - sys_days(2000y / 1 / 1)).count();
}

int starting_date(const std::filesystem::path& log_folder) {
  std::set<int> dates;
  if (std::filesystem::is_directory(log_folder)) {
    for (const auto& entry : std::filesystem::directory_iterator(log_folder)) {
      const std::string name = entry.path().filename().string();
      if (name.starts_with(log_prefix) && name.size() == log_prefix.size() + date_text(0).size())
        dates.insert(read_date(name.substr(log_prefix.size())));
    }
  }
  return dates.empty() ? static_cast<int>(timestamp_now() / nanoseconds_per_day) : *dates.rbegin();
}

// The time of arrival, as an atom or a column to go with `model`.
Object arrival_times(int time_type, const Object& model) {
  const int64_t now =
      time_type == type::timespan ? timestamp_now() % nanoseconds_per_day : timestamp_now();
  if (model->t < 0) return Object(kdb::ktj(-time_type, now));
  if (!model.is_list()) throw Error("type");
  Object times(kdb::ktn(time_type, model->n));
  std::fill_n(kdb::items<int64_t>(times.get()), times->n, now);
  return times;
}

Object rows_with_symbols(const Object& table, const std::set<std::string>& wanted) {
  const Object symbols = column_of(table, "sym");
  std::vector<int64_t> rows;
  for (int64_t row = 0; row < symbols->n; ++row) {
    if (wanted.contains(text_of(item(symbols, row)))) rows.push_back(row);
  }
  return rows_of(table, rows);
}

}  // namespace

Publisher::Publisher(Calls& calls, Options options)
    : options_(std::move(options)),
      date_(options_.date ? *options_.date : starting_date(options_.log_folder)) {
  open_log();
  calls.define(".u.sub", 2,
               [this](Client& caller, const Objects& x) { return subscribe(caller, x[0], x[1]); });
  calls.define(".u.upd", 2, [this](Client&, const Objects& x) {
    update(x[0], x[1]);
    return Object();
  });
  calls.define(".u.endofday", 0, [this](Client&, const Objects&) {
    end_day();
    return Object();
  });
  calls.define(".u.define", 1, [this](Client&, const Objects& x) {
    define_tables(x[0]);
    return Object();
  });
  calls.define(".u.t", 0, [this](Client&, const Objects&) { return table_names(); });
  calls.define(".u.d", 0, [this](Client&, const Objects&) { return Object(kdb::kd(date_)); });
  // With no log, tick.q leaves these two undefined, so .u`i`L gives generic nulls.
  calls.define(".u.i", 0, [this](Client&, const Objects&) {
    return log_ ? Object(kdb::kj(log_->count())) : Object();
  });
  calls.define(".u.L", 0, [this](Client&, const Objects&) {
    return log_ ? symbol(":" + log_->path().string()) : Object();
  });
  calls.define("subscribers", 1, [this](Client&, const Objects& x) {
    return Object(kdb::kj(std::ssize(table_named(x[0]).subscribers)));
  });
}

void Publisher::define_tables(const Object& schemas) {
  if (schemas->t != type::dictionary) throw Error("type");
  const Object names = keys_of(schemas);
  for (int64_t i = 0; i < names->n; ++i) {
    const Object table = item(values_of(schemas), i);
    if (table->t != type::table) throw Error("type");
    const Object schema = rows_of(table, {});
    // As tick.q does, mark the column `sym` as grouped.
    constexpr char grouped = 4;
    for (const Object& column : items_of(keys_of(schema))) {
      if (text_of(column) == "sym") column_of(schema, "sym")->u = grouped;
    }
    tables_[text_of(item(names, i))].schema = schema;
  }
}

void Publisher::unsubscribe(Client& client) {
  for (auto& [name, table] : tables_) table.subscribers.erase(&client);
}

Publisher::Table& Publisher::table_named(const Object& name) {
  const auto found = tables_.find(text_of(name));
  if (found == tables_.end()) throw Error(text_of(name));
  return found->second;
}

Object Publisher::table_names() const {
  kdb::K names = kdb::ktn(type::symbol, 0);
  for (const auto& [name, table] : tables_) kdb::js(&names, kdb::ss(name.c_str()));
  return Object(names);
}

Object Publisher::subscribe(Client& client, const Object& name, const Object& symbols) {
  if (text_of(name).empty()) {
    Objects all = items_of(table_names());
    for (Object& each : all) each = subscribe(client, each, symbols);
    return general_list(all);
  }
  Table& table = table_named(name);
  std::set<std::string> wanted;
  if (symbols.is_list()) {
    for (const Object& each : items_of(symbols)) wanted.insert(text_of(each));
  } else if (!text_of(symbols).empty()) {
    wanted.insert(text_of(symbols));
  }
  if (!wanted.empty()) column_of(table.schema, "sym");
  table.subscribers[&client] = std::move(wanted);
  return general_list({name, table.schema});
}

void Publisher::update(const Object& name, const Object& data) {
  const Object schema = table_named(name).schema;
  const Objects models = items_of(values_of(schema));
  Objects columns = items_of(data);
  if (columns.empty()) throw Error("length");
  const bool stamped = columns.size() + 1 == models.size() &&
                       (models[0]->t == type::timespan || models[0]->t == type::timestamp);
  if (stamped) columns.insert(columns.begin(), arrival_times(models[0]->t, columns[0]));
  const Object logged = stamped ? general_list(columns) : data;
  if (columns[0]->t < 0) std::ranges::transform(columns, columns.begin(), enlist);
  const Object rows = make_table(keys_of(schema), columns);
  for (size_t i = 0; i < models.size(); ++i) {
    if (models[i]->t != type::list && models[i]->t != columns[i]->t) throw Error("type");
  }
  // Whatever a subscriber has seen is in the log, even if this process is then killed.
  if (log_) log_->append(general_list({symbol("upd"), name, logged}));
  publish(name, rows);
}

void Publisher::publish(const Object& name, const Object& rows) {
  const auto message_of = [&](const Object& some) {
    if (row_count(some) == 0) return std::string();
    return encode(general_list({symbol("upd"), name, some}), Kind::async);
  };
  std::string whole;
  for (const auto& [client, wanted] : table_named(name).subscribers) {
    if (wanted.empty() && whole.empty()) whole = message_of(rows);
    wanted.empty() ? client->send(whole)
                   : client->send(message_of(rows_with_symbols(rows, wanted)));
  }
}

void Publisher::end_day() {
  std::set<Client*> everyone;
  for (const auto& [name, table] : tables_) {
    for (const auto& [client, wanted] : table.subscribers) everyone.insert(client);
  }
  const std::string message =
      encode(general_list({symbol(".u.end"), Object(kdb::kd(date_))}), Kind::async);
  for (Client* client : everyone) client->send(message);
  ++date_;
  open_log();
}

void Publisher::open_log() {
  if (options_.log_folder.empty()) return;
  std::filesystem::create_directories(options_.log_folder);
  log_.emplace(std::filesystem::absolute(options_.log_folder) /
               (std::string(log_prefix) + date_text(date_)));
}

}  // namespace tick
