#include "object.h"

#include <array>
#include <cstring>

namespace tick {
namespace {

char* item_address(const Object& list, int64_t index) {
  return kdb::items<char>(list.get()) + index * item_width(list->t);
}

// A guid atom is laid out as a vector of one item.
void* atom_address(const Object& atom) {
  return atom->t == -type::guid ? kdb::items<void>(atom.get()) : &atom->j;
}

Object part_of(const Object& x, int index) {
  if (x->t != type::table && x->t != type::dictionary) throw Error("type");
  return Object(kdb::r1(kdb::items<kdb::K>(x->t == type::table ? x->k : x.get())[index]));
}

Object gather(const Object& list, std::span<const int64_t> rows) {
  Object result(kdb::ktn(list->t, std::ssize(rows)));
  for (int64_t i = 0; i < result->n; ++i) {
    std::memcpy(item_address(result, i), item_address(list, rows[i]), item_width(list->t));
    if (list->t == type::list) kdb::r1(kdb::items<kdb::K>(result.get())[i]);
  }
  return result;
}

}  // namespace

Object::Object(kdb::K owned) : object_(owned) {
  if (!owned) throw Error("type");
}

Object::Object() : object_(kdb::ka(type::unary)) { object_->g = 0; }

Object symbol(const std::string& name) { return Object(kdb::ks(name.c_str())); }

Object general_list(const Objects& items) {
  Object list(kdb::ktn(type::list, std::ssize(items)));
  for (size_t i = 0; i < items.size(); ++i) kdb::items<kdb::K>(list.get())[i] = items[i].share();
  return list;
}

Object item(const Object& list, int64_t index) {
  if (!list.is_list()) throw Error("type");
  if (index >= list->n) throw Error("length");
  if (list->t == type::list) return Object(kdb::r1(kdb::items<kdb::K>(list.get())[index]));
  Object atom(list->t == type::guid ? kdb::ku({}) : kdb::ka(-list->t));
  std::memcpy(atom_address(atom), item_address(list, index), item_width(list->t));
  return atom;
}

Objects items_of(const Object& list) {
  if (!list.is_list()) throw Error("type");
  Objects items;
  items.reserve(list->n);
  for (int64_t i = 0; i < list->n; ++i) items.push_back(item(list, i));
  return items;
}

Object enlist(const Object& x) {
  if (x->t >= 0) return general_list({x});
  Object vector(kdb::ktn(-x->t, 1));
  std::memcpy(item_address(vector, 0), atom_address(x), item_width(vector->t));
  return vector;
}

int64_t integer_of(const Object& x) {
  if (x->t == -type::int64) return x->j;
  if (x->t != -type::int32 && x->t != -type::date) throw Error("type");
  return x->i;
}

std::string text_of(const Object& x) {
  if (x->t == -type::symbol) return x->s;
  if (x->t != type::character) throw Error("type");
  return {item_address(x, 0), static_cast<size_t>(x->n)};
}

std::string_view bytes_of(const Object& bytes) {
  if (bytes->t != type::byte) throw Error("type");
  return {item_address(bytes, 0), static_cast<size_t>(bytes->n)};
}

Object keys_of(const Object& x) { return part_of(x, 0); }
Object values_of(const Object& x) { return part_of(x, 1); }

Object make_table(const Object& names, const Objects& columns) {
  if (names->n != std::ssize(columns)) throw Error("length");
  for (const Object& column : columns) {
    if (!column.is_list()) throw Error("type");
    if (column->n != columns[0]->n) throw Error("length");
  }
  return Object(kdb::xT(kdb::xD(names.share(), general_list(columns).share())));
}

Object column_of(const Object& table, const std::string& name) {
  const Object names = keys_of(table);
  for (int64_t i = 0; i < names->n; ++i) {
    if (text_of(item(names, i)) == name) return item(values_of(table), i);
  }
  throw Error(name);
}

int64_t row_count(const Object& table) { return item(values_of(table), 0)->n; }

Object rows_of(const Object& table, std::span<const int64_t> rows) {
  Objects columns = items_of(values_of(table));
  for (Object& column : columns) column = gather(column, rows);
  return make_table(keys_of(table), columns);
}

size_t item_width(int vector_type) {
  constexpr std::array<size_t, 20> widths = {8, 1, 16, 0, 1, 2, 4, 8, 4, 8,
                                             1, 8, 8,  4, 4, 8, 8, 4, 4, 4};
  return vector_type >= 0 && vector_type < std::ssize(widths) ? widths[vector_type] : 0;
}

// Guids need mode 3. KX documents it as compressing too, but this library's b9 never compresses.
std::string encode(const Object& x, Kind kind) {
  std::string message(bytes_of(Object(kdb::b9(3, x.get()))));
  message[1] = static_cast<char>(kind);
  return message;
}

// An error is laid out as a symbol is, with another type.
std::string encode_error(const std::string& text) {
  std::string message = encode(symbol(text), Kind::response);
  message[header_bytes] = static_cast<char>(type::error);
  return message;
}

Object decode(std::string_view message) {
  const Object bytes(kdb::ktn(type::byte, std::ssize(message)));
  std::memcpy(item_address(bytes, 0), message.data(), message.size());
  const bool is_error = message.size() > header_bytes && message[2] == 0 &&
                        message[header_bytes] == static_cast<char>(type::error);
  if (!is_error && !kdb::okx(bytes.get())) throw Error("badmsg");
  return Object(kdb::ee(kdb::d9(bytes.get())));
}

Object decode_without_header(std::string_view body) {
  std::string message = {1, 0, 0, 0, 0, 0, 0, 0};
  const auto size = static_cast<uint32_t>(header_bytes + body.size());
  std::memcpy(&message[4], &size, sizeof size);
  return decode(message.append(body));
}

}  // namespace tick
