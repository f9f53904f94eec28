// Building and taking apart lists, dictionaries and tables.
#pragma once

#include <initializer_list>
#include <vector>

#include "core/types.h"
#include "core/value.h"

namespace q {

using Indices = std::span<const int64_t>;

inline Value& keys(const Value& dictionary) { return dictionary[0]; }
inline Value& values(const Value& dictionary) { return dictionary[1]; }
inline Value& column_dictionary(const Value& table) { return reinterpret_cast<Value&>(table->k); }
inline Value& column_names(const Value& table) { return keys(column_dictionary(table)); }
inline Value& columns(const Value& table) { return values(column_dictionary(table)); }

inline bool is_keyed_table(const Value& x) {
  return x.is(type::dictionary) && keys(x).is(type::table) && values(x).is(type::table);
}
inline bool is_record(const Value& x) { return x.is(type::dictionary) && keys(x).is(type::symbol); }

Count count(const Value& x);

// The position of a name in a symbol vector, or -1.
Count position_of(const Value& names, Symbol name);

// An item of a list or table, or its null when out of range. An atom is returned for any index.
Value item(const Value& list, Count index);
Value null_atom(int item_type);
Value null_item(const Value& list);

// An uninitialised vector or atom with the item type, and enumeration domain, of `model`.
Value vector_like(const Value& model, Count count);
Value atom_like(const Value& model);

// An uninitialised atom or vector of some type, with the shape of `model`, an atom or a vector.
inline Value shaped_like(const Value& model, int item_type) {
  return model.is_scalar() ? new_atom(-item_type) : new_vector(item_type, model.size());
}

// The items of a list or table at some indices, with nulls for those out of range.
Value gather(const Value& list, Indices indices);
Value slice(const Value& list, Count start, Count length);
Value repeat(const Value& x, Count times);
Value iota(Count count);

// Turns a general list of atoms of one type into a vector, and of conforming dictionaries into a
// table.
Value collapse(Value list);
Value to_general(const Value& list);
Value general_list(Arguments parts);
Value list_of(Arguments parts);
inline Value list_of(std::initializer_list<Value> parts) {
  return list_of(Arguments(parts.begin(), parts.size()));
}
Value enlist(const Value& x);
inline Value as_list(const Value& x) { return x.is_list() ? x : enlist(x); }

template <class Item>
Value vector_of(int item_type, const std::vector<Item>& items) {
  Value vector = new_vector(item_type, items.size());
  std::ranges::copy(items, vector.data<Item>());
  return vector;
}

template <class Make>
Value generate_general(Count count, Make&& make) {
  check_stack();
  Value list = new_vector(type::list, count);
  for (Count i = 0; i < count; ++i) list[i] = make(i);
  return list;
}

// The list of make(0), make(1) and so on.
template <class Make>
Value generate(Count count, Make&& make) {
  return collapse(generate_general(count, make));
}

Value make_dictionary(const Value& keys, const Value& values);

// Extends atoms to the length of the other columns.
Value make_table(const Value& names, const Value& columns);
Value unkey(const Value& table);
Value key_table(Count key_count, const Value& table);

template <class Function>
Value map_columns(const Value& table, Function&& function) {
  const Value& all = columns(table);
  return make_table(column_names(table),
                    generate_general(all.size(), [&](Count i) { return function(all[i]); }));
}

// Applies a function to each item of a list or table, or each value of a dictionary.
template <class Function>
Value map_items(const Value& x, Function&& function) {
  const Value& list = x.is(type::dictionary) ? values(x) : x;
  Value results = generate(count(list), [&](Count i) { return function(item(list, i)); });
  return x.is(type::dictionary) ? make_dictionary(keys(x), results) : results;
}

// One level of recursion for an atomic function: applies it to a container's items, values or
// columns.
template <class Function>
Value descend(const Value& x, Function&& function) {
  check_stack();
  if (x.is(type::table)) return map_columns(x, function);
  if (x.is(type::dictionary)) return make_dictionary(keys(x), function(values(x)));
  if (!x.is(type::list)) fail("type");
  return map_items(x, function);
}

// Makes a list, dictionary or table safe to change, by copying its top level if it is shared.
void unshare(Value& x);
Value with_attribute(Value x, Attribute attribute);

// The value of an integer atom. Signals 'type for anything else.
int64_t to_integer(const Value& x);

// An integer atom or vector as longs.
Value to_longs(const Value& x);

// Converts the stored numbers of an atom or vector, with no regard to temporal units.
Value convert(const Value& x, int item_type);

// An enumeration keeps the number of its domain in the spare header byte `a`.
Symbol domain_of(const Value& enumeration);
void set_domain(const Value& enumeration, Symbol domain);

// The items that an enumeration stands for. Anything else is returned as it is.
Value resolve(const Value& x);

}  // namespace q
