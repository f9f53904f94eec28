#include "k/build.h"

#include <algorithm>
#include <cstring>

#include "k/items.h"
#include "k/workspace.h"

namespace kiln::k {

Value null() {
  Value result = Value::adopt(kdb::ka(type::unary));
  result.view().raw()->j = 0;
  return result;
}

Value boolean(bool value) { return Value::adopt(kdb::kb(value)); }
Value integer(int64_t value) { return Value::adopt(kdb::kj(value)); }
Value number(double value) { return Value::adopt(kdb::kf(value)); }
Value character(char value) { return Value::adopt(kdb::kc(value)); }
Value symbol(const std::string& name) { return Value::adopt(kdb::ks(name.c_str())); }

Value string(std::string_view text) {
  return simple_list(type::character, std::ssize(text), text.data());
}

Value integers(std::span<const int64_t> values) {
  return simple_list(type::int64, std::ssize(values), values.data());
}

Value numbers(std::span<const double> values) {
  return simple_list(type::float64, std::ssize(values), values.data());
}

Value symbols(const std::vector<std::string>& names) {
  std::vector<const char*> interned;
  interned.reserve(names.size());
  for (const auto& name : names) interned.push_back(kdb::ss(name.c_str()));
  return simple_list(type::symbol, std::ssize(names), static_cast<const void*>(interned.data()));
}

Value atom(int type, const void* item) {
  if (type == type::guid) return Value::adopt(kdb::ku(*static_cast<const kdb::Guid*>(item)));
  Value result = Value::adopt(kdb::ka(-type));
  std::memcpy(&result.view().raw()->j, item, item_size(type));
  return result;
}

Value simple_list(int type, int64_t count, const void* items) {
  reserve_list(type, count);
  Value result = Value::adopt(kdb::ktn(type, count));
  if (items) std::memcpy(kdb::items<char>(result.view().raw()), items, count * item_size(type));
  return result;
}

Value dictionary(Value keys, Value values) {
  return Value::adopt(kdb::xD(std::move(keys).release(), std::move(values).release()));
}

List& List::add(Value item) {
  items_.push_back(std::move(item));
  return *this;
}

Value List::general() && {
  Value result = simple_list(type::list, std::ssize(items_));
  auto* slot = kdb::items<kdb::K>(result.view().raw());
  for (Value& item : items_) *slot++ = std::move(item).release();
  return result;
}

Value List::collapsed(int type_if_empty) && {
  if (items_.empty()) return simple_list(type_if_empty, 0);
  const int type = -items_.front().view().type();
  const auto alike = [&](const Value& item) { return item.view().type() == -type; };
  if (type <= 0 || type > type::time || !std::ranges::all_of(items_, alike)) {
    return std::move(*this).general();
  }
  Value result = simple_list(type, std::ssize(items_));
  char* slot = kdb::items<char>(result.view().raw());
  for (const Value& item : items_) {
    slot = std::copy_n(static_cast<const char*>(item.view().data()), item_size(type), slot);
  }
  return result;
}

Dictionary& Dictionary::add(std::string key, Value value) {
  keys_.push_back(std::move(key));
  values_.add(std::move(value));
  return *this;
}

Value Dictionary::finish() && { return dictionary(symbols(keys_), std::move(values_).collapsed()); }

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)), cells_(columns_.size()) {}

Table& Table::add(Value cell) {
  cells_[added_++ % cells_.size()].add(std::move(cell));
  return *this;
}

Value Table::finish() && {
  Dictionary columns;
  for (size_t i = 0; i < columns_.size(); ++i) {
    columns.add(columns_[i].name, std::move(cells_[i]).collapsed(columns_[i].type_if_empty));
  }
  return Value::adopt(kdb::xT(std::move(columns).finish().release()));
}

Value table_of(const std::vector<Value>& rows) {
  std::vector<Table::Column> columns;
  for (const auto& entry : Entries(rows.at(0))) columns.push_back({entry.name});
  Table table(std::move(columns));
  for (const Value& row : rows) {
    for (const View cell : Items(row.view().values())) table.add(Value::retain(cell));
  }
  return std::move(table).finish();
}

}  // namespace kiln::k
