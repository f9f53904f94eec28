#include "core/globals.h"

#include "core/join.h"
#include "core/list.h"
#include "host/host.h"
#include "verbs/verbs.h"

namespace q {
namespace {

Value new_root() { return make_dictionary(new_vector(type::symbol, 0), empty_list()); }

// The null first entry keeps the values a general list.
Value new_namespace() { return make_dictionary(new_vector(type::symbol, 1), enlist(identity())); }

// Never destroyed: at exit, a foreign object's destructor could outlive its library's state.
Value& top_dictionary(bool absolute) {
  static auto* tops = new std::array<Value, 2>{new_root(), new_namespace()};
  return (*tops)[absolute];
}

bool is_kx_namespace(std::string_view name) {
  return name == "Q" || name == "z" || name == "h" || name == "j";
}

// `x.minute` and the like cast a temporal variable.
Value temporal_field(const Value& x, Symbol field) {
  constexpr std::array<std::string_view, 13> fields = {
      "year",  "mm",   "dd",     "hh",     "uu",   "ss",      "week",
      "month", "date", "minute", "second", "time", "timespan"};
  if (!is_temporal(x.item_type()) || std::ranges::find(fields, field) == fields.end()) return {};
  return cast(symbol(field), x);
}

}  // namespace

Value dotted_field(const Value& x, Symbol field) {
  const Value record = x.is(type::table) || is_keyed_table(x) ? column_dictionary(unkey(x)) : x;
  if (!is_record(record)) return temporal_field(x, field);
  const Count position = position_of(keys(record), field);
  return position < 0 ? Value() : item(values(record), position);
}

GlobalName::GlobalName(std::string_view name) : GlobalName(name, current_context()) {}

GlobalName::GlobalName(std::string_view name, Symbol context) : spelling_(name) {
  std::string full(name);
  if (!name.starts_with('.') && *context) full = std::string(".") + context + "." + full;
  std::string_view rest = full;
  // `.` is the root itself, and `..a` is its variable a.
  absolute_ = rest.starts_with('.') && rest != "." && !rest.starts_with("..");
  if (rest == ".") return;
  rest.remove_prefix(rest.starts_with("..") ? 2 : absolute_);
  for (size_t dot = 0; dot != std::string_view::npos; rest.remove_prefix(dot + 1)) {
    dot = rest.find('.');
    path_.push_back({intern(rest.substr(0, dot))});
  }
}

Count GlobalName::locate(const Value& dictionary, const Step& step) {
  if (!is_record(dictionary)) return -1;
  const Value& names = keys(dictionary);
  if (step.hint < names.size() && names.data<Symbol>()[step.hint] == step.key) return step.hint;
  const Count position = position_of(names, step.key);
  if (position >= 0) step.hint = position;
  return position;
}

bool GlobalName::names_callback() const {
  return absolute_ && path_.size() == 2 && path_[0].key == std::string_view("z") &&
         is_callback(path_[1].key);
}

Value GlobalName::find() const {
  const Value* place = &top_dictionary(absolute_);
  Value held;
  for (const Step& step : path_) {
    const Count position = locate(*place, step);
    if (position >= 0 && values(*place).is(type::list)) {
      place = &values(*place)[position];
      continue;
    }
    held = dotted_field(*place, step.key);
    if (!held) return absolute_ ? system_variable(spelling_) : held;
    place = &held;
  }
  if (path_.empty() && is_record(*place))
    return make_dictionary(keys(*place), collapse(values(*place)));
  return *place;
}

Value GlobalName::get() const {
  Value value = find();
  if (!value)
    fail(absolute_ && is_kx_namespace(path_[0].key) && !names_callback() ? "nyi" : spelling_);
  return value;
}

Value* GlobalName::slot() const {
  if (path_.empty()) return nullptr;
  Value* place = &top_dictionary(absolute_);
  for (const Step& step : path_) {
    const Count position = locate(*place, step);
    if (position < 0 || !values(*place).is(type::list)) return nullptr;
    unshare(*place);
    unshare(values(*place));
    place = &values(*place)[position];
  }
  return place;
}

void GlobalName::store(Value& dictionary, std::span<const Step> path, Value value) {
  check_stack();
  if (dictionary.is(type::dictionary) && count(dictionary) == 0) dictionary = new_root();
  if (!is_record(dictionary)) fail("type");
  Count position = locate(dictionary, path[0]);
  unshare(dictionary);
  Value& all = values(dictionary);
  if (all.is_vector()) {
    if (path.size() > 1) fail("type");
    append(dictionary, make_dictionary(enlist(symbol(path[0].key)), enlist(value)));
    return;
  }
  all = to_general(all);
  unshare(all);
  if (position < 0) {
    position = all.size();
    append(keys(dictionary), symbol(path[0].key));
    grow(all, position + 1);
    all[position] = new_namespace();
  }
  if (path.size() > 1) return store(all[position], path.subspan(1), std::move(value));
  // The old value is released last, since a foreign object's destructor may run q code.
  std::swap(all[position], value);
}

void GlobalName::set(Value value) const {
  if (path_.empty()) {
    if (!is_record(value)) fail("type");
    top_dictionary(false) = make_dictionary(keys(value), to_general(values(value)));
    return;
  }
  if (absolute_ && path_[0].key == std::string_view("z")) {
    if (!names_callback()) fail("nyi");
    if (path_[1].key == std::string_view("exit")) session.defers_termination = true;
  }
  store(top_dictionary(absolute_), path_, std::move(value));
}

Symbol& current_context() {
  static Symbol context = empty_symbol();
  return context;
}

Value find_keyword(Symbol name) {
  static const GlobalName keywords(".q", empty_symbol());
  const Value all = keywords.find();
  return all && is_record(all) && *name ? dotted_field(all, name) : Value();
}

bool is_reserved(Symbol name) {
  constexpr std::array<std::string_view, 7> syntax = {"select", "exec", "update", "delete",
                                                      "if",     "do",   "while"};
  return std::ranges::find(syntax, name) != syntax.end() || find_keyword(name);
}

bool is_callback(std::string_view name) {
  return name == "exit" || name == "pc" || name == "pg" || name == "ps" || name == "ts";
}

Value namespace_names() {
  const Value& names = keys(top_dictionary(true));
  return slice(names, 1, names.size() - 1);
}

void clear_globals() {
  top_dictionary(false) = new_root();
  top_dictionary(true) = new_namespace();
  current_context() = empty_symbol();
}

}  // namespace q
