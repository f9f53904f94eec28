#include "core/list.h"

#include <numeric>

#include "core/globals.h"
#include "core/order.h"

namespace q {
namespace {

std::vector<Symbol>& domains() {
  static std::vector<Symbol> names{empty_symbol()};
  return names;
}

// A value of the same shape at the top, with nothing in it.
Value blank(const Value& x) {
  check_stack();
  if (x.is_scalar()) return null_item(x);
  if (x.is_function()) return identity();
  if (x.is(type::list)) return map_items(x, blank);
  if (!is_record(x))
    return x.is_list() ? slice(x, 0, 0) : make_dictionary(blank(keys(x)), blank(values(x)));
  return map_items(x, blank);
}

bool holds_like_records(const Value& list) {
  const Value& first = list[0];
  if (!is_record(first) || keys(first).size() == 0) return false;
  return std::ranges::all_of(list.items<Value>(), [&](const Value& row) {
    return is_record(row) && matches(keys(row), keys(first));
  });
}

}  // namespace

Count count(const Value& x) {
  const Value* inner = &x;
  if (inner->is(type::dictionary)) inner = &keys(*inner);
  while (inner->is(type::table)) {
    if (columns(*inner).size() == 0) return 0;
    inner = &columns(*inner)[0];
  }
  return inner->is_array() ? inner->size() : 1;
}

Count position_of(const Value& names, Symbol name) {
  const auto all = names.items<Symbol>();
  const auto found = std::ranges::find(all, name);
  return found == all.end() ? -1 : found - all.begin();
}

Value vector_like(const Value& model, Count count) {
  Value vector = new_vector(model.item_type(), count);
  vector->a = model->a;
  return vector;
}

Value atom_like(const Value& model) {
  Value atom = new_atom(-model.item_type());
  atom->a = model->a;
  return atom;
}

Value null_atom(int item_type) {
  if (item_type == type::symbol) return atom_of(item_type, empty_symbol());
  if (item_type == type::character) return character(' ');
  if (item_type == type::guid) return new_atom(-item_type);
  return with_number(item_type, [&]<class Item>() { return atom_of(item_type, null_of<Item>); });
}

Value null_item(const Value& list) {
  if (list.is(type::table)) return item(list, -1);
  if (list.is(type::list)) return list.size() == 0 ? empty_list() : blank(list[0]);
  Value null = null_atom(list.item_type());
  null->a = list->a;
  return null;
}

Value item(const Value& list, Count index) {
  if (list.is(type::table)) {
    const Value& all = columns(list);
    // Taking such a row apart, only to collapse it again, would double the time at each level.
    if (all.size() == 1 && all[0].is(type::table)) {
      const Value row = gather(all[0], Indices(&index, 1));
      if (count(row) == 1) return make_dictionary(column_names(list), row);
    }
    return make_dictionary(column_names(list),
                           generate(all.size(), [&](Count i) { return item(all[i], index); }));
  }
  if (!list.is_array()) return list;
  if (index < 0 || index >= list.size()) return null_item(list);
  if (list.is(type::list)) return list[index];
  Value atom = atom_like(list);
  const Count width = item_width(list.type());
  std::memcpy(atom.data<char>(), list.data<char>() + index * width, width);
  return atom;
}

Value gather(const Value& list, Indices indices) {
  if (list.is(type::table))
    return map_columns(list, [&](const Value& column) { return gather(column, indices); });
  Value result = vector_like(list, indices.size());
  with_item(list.item_type(), [&]<class Item>() {
    const auto from = list.items<Item>();
    Item* to = result.data<Item>();
    Value null;
    for (const int64_t index : indices) {
      if (static_cast<uint64_t>(index) < from.size()) {
        *to++ = from[index];
        continue;
      }
      if (!null) null = null_item(list);
      if constexpr (std::is_same_v<Item, Value>) {
        *to++ = null;
      } else {
        *to++ = *null.data<Item>();
      }
    }
  });
  return collapse(std::move(result));
}

Value slice(const Value& list, Count start, Count length) {
  if (list.is(type::table))
    return map_columns(list, [&](const Value& column) { return slice(column, start, length); });
  if (start + length > list.size()) fail("length");
  if (list.is(type::list)) return generate(length, [&](Count i) { return list[start + i]; });
  Value result = vector_like(list, length);
  const Count width = item_width(list.item_type());
  std::memcpy(result.data<char>(), list.data<char>() + start * width, length * width);
  return result;
}

Value repeat(const Value& x, Count times) {
  if (!x.is_scalar()) return generate(times, [&](Count) { return x; });
  Value result = vector_like(x, times);
  with_item(x.item_type(),
            [&]<class Item>() { std::fill_n(result.data<Item>(), times, *x.data<Item>()); });
  return result;
}

Value iota(Count count) {
  Value result = new_vector(type::int64, count);
  std::iota(result.data<int64_t>(), result.data<int64_t>() + count, int64_t{0});
  return result;
}

Value collapse(Value list) {
  if (!list.is(type::list) || list.size() == 0) return list;
  const Value& first = list[0];
  if (holds_like_records(list)) {
    return make_table(keys(first), generate_general(keys(first).size(), [&](Count column) {
                        return generate(list.size(),
                                        [&](Count row) { return item(values(list[row]), column); });
                      }));
  }
  const auto like_first = [&](const Value& x) { return x.is(first.type()) && x->a == first->a; };
  // The last item is tried first: a list is often kept general by a null at one end.
  if (!first.is_scalar() || !like_first(list[list.size() - 1]) ||
      !std::ranges::all_of(list.items<Value>(), like_first))
    return list;
  Value vector = vector_like(first, list.size());
  with_item(first.item_type(), [&]<class Item>() {
    for (Count i = 0; i < list.size(); ++i) vector.data<Item>()[i] = *list[i].data<Item>();
  });
  return vector;
}

Value to_general(const Value& list) {
  if (list.is(type::list)) return list;
  return generate_general(count(list), [&](Count i) { return item(list, i); });
}

Value general_list(Arguments parts) {
  return generate_general(parts.size(), [&](Count i) { return parts[i]; });
}

Value list_of(Arguments parts) { return collapse(general_list(parts)); }

Value enlist(const Value& x) { return repeat(x, 1); }

Value make_dictionary(const Value& keys, const Value& values) {
  if (!keys.is_list() || !values.is_list()) fail("type");
  if (count(keys) != count(values)) fail("length");
  Value dictionary = new_vector(type::dictionary, 2);
  dictionary[0] = keys;
  dictionary[1] = values;
  return dictionary;
}

Value make_table(const Value& names, const Value& columns) {
  if (!names.is(type::symbol)) fail("type");
  Value all = to_general(columns);
  Count rows = -1;
  for (const Value& column : all.items<Value>()) {
    if (column.is(type::dictionary)) fail("type");
    if (!column.is_list()) continue;
    if (rows >= 0 && count(column) != rows) fail("length");
    rows = count(column);
  }
  for (Count i = 0; i < all.size(); ++i) {
    if (all[i].is_list()) continue;
    if (rows < 0) fail("rank");
    unshare(all);
    all[i] = repeat(all[i], rows);
  }
  Value table = new_atom(type::table);
  column_dictionary(table) = make_dictionary(names, all);
  return table;
}

Value unkey(const Value& table) {
  if (table.is(type::table)) return table;
  if (!is_keyed_table(table)) fail("type");
  std::vector<Symbol> names;
  std::vector<Value> all;
  for (const Value& half : {keys(table), values(table)}) {
    std::ranges::copy(column_names(half).items<Symbol>(), std::back_inserter(names));
    std::ranges::copy(columns(half).items<Value>(), std::back_inserter(all));
  }
  return make_table(vector_of(type::symbol, names), general_list(all));
}

Value key_table(Count key_count, const Value& table) {
  Value plain = unkey(table);
  const Count width = columns(plain).size();
  if (key_count == 0) return plain;
  if (key_count < 0 || key_count >= width) fail("length");
  const auto half = [&](Count start, Count length) {
    return make_table(slice(column_names(plain), start, length),
                      slice(columns(plain), start, length));
  };
  return make_dictionary(half(0, key_count), half(key_count, width - key_count));
}

void unshare(Value& x) {
  if (x.is_shared() || x.is_mapped()) {
    Value copy;
    if (x.is(type::table)) {
      copy = new_atom(type::table);
      column_dictionary(copy) = column_dictionary(x);
    } else if (x.is_vector()) {
      copy = slice(x, 0, x.size());
    } else {
      copy = new_vector(x.type(), x.size());
      std::ranges::copy(x.items<Value>(), copy.data<Value>());
    }
    copy.set_attribute(x.attribute());
    x = std::move(copy);
  }
  if (x.is(type::table)) {
    unshare(column_dictionary(x));
    unshare(columns(x));
  }
}

Value with_attribute(Value x, Attribute attribute) {
  if (x.attribute() == attribute) return x;
  unshare(x);
  x.set_attribute(attribute);
  return x;
}

int64_t to_integer(const Value& x) {
  if (x.is(-type::int64)) return x->j;
  if (!x.is_scalar()) fail("type");
  return to_longs(x)->j;
}

Value to_longs(const Value& x) {
  if (!is_integral(x.item_type())) fail("type");
  return convert(x, type::int64);
}

Value convert(const Value& x, int item_type) {
  if (x.item_type() == item_type) return x;
  if (!is_numeric(x.item_type()) && x.item_type() != type::enumeration) fail("type");
  Value result = shaped_like(x, item_type);
  with_number(x.item_type(), [&]<class From>() {
    if (item_type == type::boolean) {
      std::ranges::transform(x.items<From>(), result.data<uint8_t>(),
                             [](From from) { return from != 0; });
      return;
    }
    with_number(item_type, [&]<class To>() {
      std::ranges::transform(x.items<From>(), result.data<To>(),
                             [](From from) { return convert_number<To>(from); });
    });
  });
  return result;
}

Symbol domain_of(const Value& enumeration) {
  const size_t number = static_cast<uint8_t>(enumeration->a);
  return domains()[number < domains().size() ? number : 0];
}

void set_domain(const Value& enumeration, Symbol domain) {
  const size_t number = std::ranges::find(domains(), domain) - domains().begin();
  if (number > std::numeric_limits<uint8_t>::max()) fail("limit");
  if (number == domains().size()) domains().push_back(domain);
  enumeration->a = static_cast<signed char>(number);
}

Value resolve(const Value& x) {
  if (x.item_type() != type::enumeration) return x;
  const Value domain = get_global(domain_of(x));
  if (!domain.is(type::symbol)) fail("type");
  return x.is_scalar() ? item(domain, x->j) : gather(domain, x.items<int64_t>());
}

}  // namespace q
