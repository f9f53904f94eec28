// Amending in place. Each step checks before it writes, so an error leaves a well-formed value.
#include "core/join.h"
#include "core/order.h"
#include "eval/apply.h"
#include "verbs/verbs.h"

namespace q {
namespace {

bool is_any_primitive(const Value& function, std::initializer_list<Dyad> dyads) {
  return std::ranges::any_of(dyads, [&](Dyad dyad) { return is_primitive(function, dyad); });
}

// The operand for one of several indices.
Value operand_part(const Value& operand, Count index, Count total) {
  if (!operand || !operand.is_list()) return operand;
  if (count(operand) != total) fail("length");
  return item(operand, index);
}

// What an amend makes of something that is not there yet: an operator starts from its identity.
Value amend_missing(Value null, Arguments path, const Value& function, const Value& operand) {
  if (path.empty() && operand) {
    if (is_any_primitive(function, {assign_right, add, multiply, lesser, greater, fill}))
      return operand;
    if (is_primitive(function, subtract)) return negate(operand);
    if (is_primitive(function, divide)) return reciprocal(operand);
  }
  amend(null, path, function, operand);
  return null;
}

void amend_item(Value& list, int64_t position, Arguments rest, const Value& function,
                const Value& operand) {
  if (position < 0 || position >= count(list)) fail("length");
  if (list.is(type::list)) {
    unshare(list);
    list.set_attribute(Attribute::none);
    amend(list[position], rest, function, operand);
    return;
  }
  if (list.is(type::table) && !rest.empty() && rest[0].is(-type::symbol)) {
    const Count column = position_of(column_names(list), rest[0]->s);
    if (column < 0) fail(rest[0]->s);
    unshare(list);
    list.set_attribute(Attribute::none);
    Value& cells = columns(list)[column];
    amend_item(cells, position, rest.subspan(1), function, operand);
    cells = collapse(std::move(cells));
    return;
  }
  Value part = item(list, position);
  amend(part, rest, function, operand);
  if (list.is(type::table)) {
    if (is_record(part)) part = enlist(join(item(list, position), part));
    const bool fits =
        part.is(type::table) ? matches(column_names(part), column_names(list)) : part.is_array();
    if (!fits) fail(part.is(type::table) ? "mismatch" : "type");
    part = as_rows(list, part);
    if (count(part) != 1) fail("type");
  } else if (!part.is_scalar()) {
    fail("type");
  }
  scatter(list, {&position, 1}, part);
}

void amend_items(Value& list, const Value& index, Arguments rest, const Value& function,
                 const Value& operand) {
  check_stack();
  if (index.is_scalar()) return amend_item(list, to_integer(index), rest, function, operand);
  if (index.is_identity()) return amend_items(list, iota(count(list)), rest, function, operand);
  if (!index.is_array()) fail("type");
  if (operand && operand.is_list() && count(operand) != index.size()) fail("length");
  if (list.is_vector() && index.is_vector() && rest.empty() && operand && operand.is_flat() &&
      is_primitive(function, assign_right)) {
    const Value positions = to_longs(index);
    if (std::ranges::any_of(positions.items<int64_t>(),
                            [&](int64_t at) { return at < 0 || at >= list.size(); }))
      fail("length");
    return scatter(list, positions.items<int64_t>(), operand);
  }
  for (Count i = 0; i < index.size(); ++i)
    amend_items(list, item(index, i), rest, function, operand_part(operand, i, index.size()));
}

void amend_list(Value& list, const Value& index, Arguments rest, const Value& function,
                const Value& operand) {
  if (selects_all(index)) {
    // Amending every item may change the type of a vector, though it stays a vector.
    Value all = list.is_vector() ? to_general(list) : list;
    amend_items(all, iota(count(list)), rest, function, operand);
    all = collapse(std::move(all));
    if (count(list) == 0) return;
    if (list.is_vector() && !all.is_vector()) fail("type");
    list = std::move(all);
  } else {
    amend_items(list, index, rest, function, operand);
  }
  list = collapse(std::move(list));
}

void amend_entries(Value& dictionary, const Value& wanted, Arguments rest, const Value& function,
                   const Value& operand) {
  check_stack();
  const Value position = key_positions(dictionary, wanted);
  if (!position.is_scalar()) {
    if (!wanted.is_list()) fail("type");
    for (Count i = 0; i < count(wanted); ++i)
      amend_entries(dictionary, item(wanted, i), rest, function,
                    operand_part(operand, i, count(wanted)));
    return;
  }
  if (position->j < count(dictionary)) {
    unshare(dictionary);
    return amend_item(values(dictionary), position->j, rest, function, operand);
  }
  const Value entry = amend_missing(null_item(values(dictionary)), rest, function, operand);
  const auto one = [](const Value& list, const Value& x) {
    return list.is(type::table) && !is_record(x) ? as_rows(list, x) : enlist(x);
  };
  append(dictionary,
         make_dictionary(one(keys(dictionary), wanted), one(values(dictionary), entry)));
}

void amend_dictionary(Value& dictionary, const Value& index, Arguments rest, const Value& function,
                      const Value& operand) {
  if (dictionary.attribute() == Attribute::sorted) fail("step");
  if (selects_all(index)) {
    unshare(dictionary);
    return amend_list(values(dictionary), index, rest, function, operand);
  }
  amend_entries(dictionary, index, rest, function, operand);
  unshare(dictionary);
  values(dictionary) = collapse(std::move(values(dictionary)));
}

void amend_columns(Value& table, Arguments path, const Value& function, const Value& operand) {
  if (path.size() > 1 && path[0].is_scalar() && position_of(column_names(table), path[0]->s) >= 0) {
    const Count column = position_of(column_names(table), path[0]->s);
    unshare(table);
    table.set_attribute(Attribute::none);
    return amend(columns(table)[column], path.subspan(1), function, operand);
  }
  // The columns are held in a general list until they are a table again.
  Value all = column_dictionary(table);
  amend_entries(all, path[0], path.subspan(1), function, operand);
  const Value rebuilt = generate_general(count(all), [&](Count i) {
    const Value column = item(values(all), i);
    return column.is_atom() ? repeat(column, count(table)) : column;
  });
  table = make_table(keys(all), rebuilt);
}

}  // namespace

void amend(Value& target, Arguments path, const Value& function, const Value& operand) {
  check_stack();
  if (!target) {
    target =
        amend_missing(path.empty() ? empty_list() : make_dictionary(empty_list(), empty_list()),
                      path, function, operand);
  } else if (path.empty()) {
    if (operand && is_primitive(function, join)) return append(target, operand);
    target = operand ? call(function, target, operand) : call(function, target);
  } else if (target.is(type::dictionary)) {
    amend_dictionary(target, path[0], path.subspan(1), function, operand);
  } else if (target.is(type::table) && path[0].item_type() == type::symbol) {
    amend_columns(target, path, function, operand);
  } else if (target.is_list()) {
    amend_list(target, path[0], path.subspan(1), function, operand);
  } else if (path.size() == 1 && path[0].is_identity()) {
    amend(target, {}, function, operand);
  } else {
    fail("type");
  }
}

void amend_global(const GlobalName& name, Arguments path, const Value& function,
                  const Value& operand) {
  // A function that runs q code could move the variable, so the amend then works on a copy.
  const bool runs_no_code = is_any_primitive(
      function, {assign_right, join, add, subtract, multiply, divide, lesser, greater, fill});
  if (Value* slot = runs_no_code ? name.slot() : nullptr)
    return amend(*slot, path, function, operand);
  Value value = name.find();
  if (name.spelling() == ".") {
    // A null entry keeps the root's values general while they are amended, as in a namespace.
    value = join(make_dictionary(enlist(symbol("")), enlist(identity())), value);
    amend(value, path, function, operand);
    return name.set(is_record(value) ? drop(value, symbol("")) : value);
  }
  amend(value, path, function, operand);
  name.set(std::move(value));
}

}  // namespace q
