#include "core/join.h"

#include "core/order.h"
#include "verbs/verbs.h"

namespace q {
namespace {

bool same_items(const Value& x, const Value& y) {
  return x.item_type() == y.item_type() && x->a == y->a;
}

void copy_into(const Value& list, Count start, const Value& from) {
  with_item(list.type(), [&]<class Item>() {
    std::ranges::copy(from.items<Item>(), list.data<Item>() + start);
  });
}

// Converts items to the form in which the list stores them, or signals 'type.
Value conform(const Value& list, const Value& more) {
  if (list.is(type::table)) return as_rows(list, more);
  if (list.is(type::list)) return list.size() == 0 ? as_list(more) : to_general(as_list(more));
  if (same_items(list, more)) return more;
  if (more.is_list() && count(more) == 0) return vector_like(list, 0);
  Value plain = resolve(collapse(more));
  if (list.is(type::enumeration) && plain.item_type() == type::symbol)
    return enumerate(domain_of(list), plain);
  if (!same_items(list, plain)) fail("type");
  return plain;
}

// Converts every column before changing any, so that an error leaves the table intact.
Value conform_columns(const Value& table, const Value& rows) {
  return generate_general(columns(table).size(), [&](Count i) {
    const Value& column = columns(table)[i];
    const Value& more = columns(rows)[i];
    if (!column.is(type::table)) return conform(column, more);
    if (!more.is(type::table) || !matches(column_names(column), column_names(more))) return more;
    return make_table(column_names(column), conform_columns(column, more));
  });
}

bool are_like_tables(const Value& x, const Value& y) {
  return x.is(type::table) && y.is(type::table) && matches(column_names(x), column_names(y));
}

// Appends items that conform, to a list that is not the top of a table.
void extend(Value& list, const Value& more) {
  check_stack();
  if (are_like_tables(list, more)) {
    const Value added = conform_columns(list, more);
    unshare(list);
    list.set_attribute(Attribute::none);
    for (Count i = 0; i < added.size(); ++i) extend(columns(list)[i], added[i]);
    return;
  }
  if (count(more) == 0) return;
  if (list.is(type::table)) list = to_general(list);
  if (list.is(type::list) && list.size() == 0) {
    list = as_list(more);
    return;
  }
  const Value added = list.is(type::list) ? to_general(more) : more;
  const Count before = list.size();
  unshare(list);
  grow(list, before + added.size());
  copy_into(list, before, added);
  const Attribute attribute = list.attribute();
  if (attribute == Attribute::none) return;
  const Count from = attribute == Attribute::sorted ? std::max<Count>(before - 1, 0) : 0;
  if (attribute == Attribute::grouped) return;
  if (attribute == Attribute::parted ||
      !satisfies(slice(list, from, list.size() - from), attribute)) {
    list.set_attribute(Attribute::none);
  }
}

Value join_lists(const Value& x, const Value& y) {
  check_stack();
  if (are_like_tables(x, y)) {
    return make_table(column_names(x), generate_general(columns(x).size(), [&](Count i) {
                        return join_lists(columns(x)[i], columns(y)[i]);
                      }));
  }
  if (x.is_flat() && same_items(x, y)) {
    Value result = vector_like(x, x.size() + y.size());
    copy_into(result, 0, x);
    copy_into(result, x.size(), y);
    return result;
  }
  Value left = as_list(x), right = as_list(y);
  if (count(right) == 0 && (!left.is(type::list) || left.size() > 0)) return left;
  if (count(left) == 0) return right;
  if (is_symbolic(left.type()) && is_symbolic(right.type()) && (x.is_vector() || y.is_vector()))
    return join_lists(resolve(left), resolve(right));
  // Not collapsed: two one-item general lists, such as ktorch's handles, join to a general list.
  Value result = new_vector(type::list, count(left) + count(right));
  copy_into(result, 0, to_general(left));
  copy_into(result, count(left), to_general(right));
  return result;
}

// Updates the entries whose keys are present and appends the rest.
void upsert_entries(Value& dictionary, const Value& new_keys, const Value& new_values,
                    bool strict) {
  const Value& old_keys = keys(dictionary);
  const Count before = count(old_keys);
  const bool comparable = old_keys.is(new_keys.type()) || strict;
  Value positions = comparable
                        ? find_items(old_keys, new_keys)
                        : find_items(to_general(resolve(old_keys)), to_general(resolve(new_keys)));
  std::vector<int64_t> fresh;
  const Value firsts = find_items(new_keys, new_keys);
  const auto at = positions.items<int64_t>();
  for (Count i = 0; i < positions.size(); ++i) {
    if (at[i] < before) continue;
    const int64_t first = firsts.data<int64_t>()[i];
    at[i] = first == i ? before + static_cast<Count>(fresh.size()) : at[first];
    if (first == i) fresh.push_back(i);
  }
  if (!strict) {
    Value sources = iota(before + fresh.size());
    for (Count i = 0; i < positions.size(); ++i) sources.data<int64_t>()[at[i]] = before + i;
    dictionary = make_dictionary(
        join_lists(old_keys, gather(new_keys, fresh)),
        gather(join_lists(values(dictionary), new_values), sources.items<int64_t>()));
    return;
  }
  const auto checked = [](const Value& list, const Value& more) {
    if (!list.is(type::table)) return conform(list, more);
    if (!more.is(type::table) && count(more) > 0) fail("type");
    return make_table(column_names(list), conform_columns(list, as_rows(list, more)));
  };
  const Value added_keys = checked(old_keys, gather(new_keys, fresh));
  const Value replacements = checked(values(dictionary), new_values);
  unshare(dictionary);
  extend(values(dictionary), gather(replacements, fresh));
  extend(keys(dictionary), added_keys);
  scatter(values(dictionary), at, replacements);
}

// Rows that leave out some value columns keep what the table has in them.
void upsert_rows(Value& keyed, const Value& more, bool strict) {
  const Value given = is_keyed_table(more) ? unkey(more) : is_record(more) ? enlist(more) : more;
  const Value rows = key_table(columns(keys(keyed)).size(), as_rows(unkey(keyed), given));
  Value new_values = values(rows);
  for (Count i = 0; given.is(type::table) && i < columns(new_values).size(); ++i) {
    if (position_of(column_names(given), column_names(new_values).data<Symbol>()[i]) >= 0) continue;
    unshare(new_values);
    columns(new_values)[i] =
        gather(columns(values(keyed))[i], find_items(keys(keyed), keys(rows)).items<int64_t>());
  }
  upsert_entries(keyed, keys(rows), new_values, strict);
}

bool same_columns(const Value& table, const Value& names) {
  return names.size() == column_names(table).size() &&
         std::ranges::all_of(names.items<Symbol>(), [&](Symbol name) {
           return position_of(column_names(table), name) >= 0;
         });
}

// Whether a list holds rows that are themselves lists of mixed fields.
bool holds_whole_rows(const Value& table, const Value& rows) {
  return rows.is(type::list) && columns(table).size() > 0 && columns(table)[0].is_vector() &&
         std::ranges::all_of(rows.items<Value>(), [&](const Value& row) {
           return row.is(type::list) && row.size() == columns(table).size();
         });
}

// Whether a list of fields is one row, rather than one list for each column.
bool is_one_row(const Value& table, const Value& fields) {
  if (!fields.is(type::list)) return true;
  bool any_column = false;
  for (Count i = 0; i < fields.size(); ++i) {
    const Value& column = columns(table)[i];
    const bool is_text_cell = fields[i].is(type::character) && column.is(type::list);
    any_column |=
        fields[i].is_list() && !is_text_cell && (!column.is(type::list) || column.size() == 0);
  }
  return !any_column ||
         (count(table) == 0 && std::ranges::any_of(fields.items<Value>(), &Value::is_atom) &&
          std::ranges::any_of(columns(table).items<Value>(),
                              [](const Value& c) { return c.is(type::list); }));
}

}  // namespace

Value as_rows(const Value& table, const Value& rows) {
  const Value& names = column_names(table);
  if (is_record(rows)) return as_rows(table, enlist(rows));
  if (is_keyed_table(rows)) return as_rows(table, unkey(rows));
  if (rows.is(type::table)) {
    if (are_like_tables(table, rows)) return rows;
    for (const Symbol name : column_names(rows).items<Symbol>()) {
      if (position_of(names, name) < 0) fail("mismatch");
    }
    return make_table(names, generate_general(names.size(), [&](Count i) {
                        const Count given =
                            position_of(column_names(rows), names.data<Symbol>()[i]);
                        return given < 0 ? repeat(null_item(columns(table)[i]), count(rows))
                                         : columns(rows)[given];
                      }));
  }
  if (rows.is(type::dictionary)) fail("type");
  if (count(rows) == 0) return slice(table, 0, 0);
  if (holds_whole_rows(table, rows)) return make_table(names, flip(rows));
  if (count(rows) != names.size()) fail("length");
  if (!is_one_row(table, rows)) return make_table(names, rows);
  return make_table(names,
                    generate_general(names.size(), [&](Count i) { return enlist(item(rows, i)); }));
}

Value join(const Value& x, const Value& y) {
  if (x.is(type::dictionary) && y.is(type::list) && y.size() == 0) return x;
  if (y.is(type::dictionary) && x.is(type::list) && x.size() == 0) return y;
  if (is_keyed_table(x)) {
    Value result = x;
    upsert_rows(result, y, false);
    return result;
  }
  if (x.is(type::dictionary) && y.is(type::dictionary)) {
    Value result = x;
    upsert_entries(result, keys(y), values(y), false);
    return result;
  }
  if (x.is(type::table) && (y.is(type::table) || is_record(y))) {
    const Value rows = as_list(y);
    if (!rows.is(type::table) || !same_columns(x, column_names(rows))) fail("mismatch");
    return join_lists(x, as_rows(x, rows));
  }
  if (x.is(type::dictionary) && !y.is(type::table) && !y.is(type::list)) fail("type");
  if (y.is(type::dictionary) && x.is_flat()) fail("type");
  return join_lists(x, y);
}

void append(Value& target, const Value& more) {
  if (is_keyed_table(target)) {
    upsert_rows(target, more, true);
  } else if (target.is(type::dictionary) && more.is(type::dictionary)) {
    if (target.attribute() == Attribute::sorted) fail("step");
    upsert_entries(target, keys(more), values(more), true);
  } else if (target.is_list()) {
    extend(target, conform(target, more));
  } else {
    target = join(target, more);
  }
}

Value join_all(const Value& list) {
  if (list.size() == 0) return list;
  const auto parts = list.items<Value>();
  const Value& first = parts[0];
  if (parts.size() == 1) return first.is_atom() ? enlist(first) : first;
  if (std::ranges::all_of(parts, [&](const Value& part) { return are_like_tables(first, part); })) {
    return make_table(
        column_names(first), generate_general(columns(first).size(), [&](Count column) {
          const Value pieces =
              generate_general(list.size(), [&](Count i) { return columns(parts[i])[column]; });
          return join_all(pieces);
        }));
  }
  if (first.is_array() &&
      std::ranges::all_of(parts, [&](const Value& part) { return same_items(first, part); })) {
    Count total = 0;
    for (const Value& part : parts) total += part.size();
    Value result = vector_like(first, total);
    total = 0;
    for (const Value& part : parts)
      copy_into(result, std::exchange(total, total + part.size()), part);
    return result;
  }
  Value result = first;
  for (const Value& part : parts.subspan(1)) {
    const bool in_place = result.is_array() && result.size() > 0 && !part.is(type::dictionary) &&
                          (result.is(type::list) || same_items(result, part));
    if (in_place) {
      append(result, part);
    } else {
      result = join(result, part);
    }
  }
  return result;
}

void scatter(Value& list, Indices indices, const Value& replacements) {
  check_stack();
  if (indices.empty()) return;
  if (are_like_tables(list, replacements)) {
    const Value parts = conform_columns(list, replacements);
    unshare(list);
    list.set_attribute(Attribute::none);
    for (Count i = 0; i < parts.size(); ++i) scatter(columns(list)[i], indices, parts[i]);
    return;
  }
  if (list.is(type::table)) list = to_general(list);
  const Value source = conform(list, replacements);
  const size_t step = source.size() == 1 ? 0 : 1;
  unshare(list);
  if (list.attribute() != Attribute::grouped) list.set_attribute(Attribute::none);
  with_item(list.type(), [&]<class Item>() {
    for (size_t i = 0; i < indices.size(); ++i)
      list.data<Item>()[indices[i]] = source.data<Item>()[i * step];
  });
  list = collapse(std::move(list));
}

bool satisfies(const Value& list, Attribute attribute) {
  if (attribute == Attribute::sorted) {
    const Value order = grade(list, false);
    return std::ranges::is_sorted(order.items<int64_t>());
  }
  if (attribute == Attribute::unique) return std::ssize(Groups(list).firsts) == count(list);
  if (attribute != Attribute::parted) return true;
  const Groups groups(list);
  return std::ranges::is_sorted(groups.numbers.items<int64_t>());
}

}  // namespace q
