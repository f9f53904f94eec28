// Operators and keywords whose meaning depends on the types of their arguments.
#include <charconv>

#include "core/join.h"
#include "core/order.h"
#include "eval/apply.h"
#include "eval/evaluate.h"
#include "host/host.h"
#include "ipc/ipc.h"
#include "text/text.h"
#include "verbs/verbs.h"

namespace q {
namespace {

bool is_file_name(const Value& x) { return x.is(-type::symbol) && *x->s == ':'; }

std::string console_line(const Value& x) { return fit_width(one_line(x, console.columns)); }

Value fixed_decimals(int64_t decimals, const Value& x) {
  if (x.is(type::float64))
    return map_items(x, [&](const Value& number) { return fixed_decimals(decimals, number); });
  if (!x.is(-type::float64)) fail("type");
  if (!std::isfinite(x->f)) return to_text(x);
  std::array<char, 512> buffer;
  const int digits = static_cast<int>(std::clamp<int64_t>(decimals, 0, 100));
  return string(
      {buffer.data(),
       std::to_chars(buffer.begin(), buffer.end(), x->f, std::chars_format::fixed, digits).ptr});
}

Value file_name(const Value& x) {
  if (x.is(type::symbol)) return x.size() == 0 ? x : map_items(x, file_name);
  if (!x.is(-type::symbol)) fail("type");
  return !*x->s || is_file_name(x) ? x : symbol(std::string(":") + x->s);
}

Value internal_function(int64_t number, const Value& x) {
  switch (number) {
    case null_of<int64_t>:
      print(console_line(x) + "\n");
      return x;
    case -1:
      return file_name(x);
    case -2:
      return attribute_name(x);
    case -3:
      return string(console_line(x));
    case -7:
      return file_size(x);
    case -8:
      return serialise(x);
    case -9:
      return deserialise(x);
    case -11:
      return replay_log(x);
    case -22:
      return int64(serialise(x).size());
    case -27:
      if (!x.is(type::list) || x.size() != 2 || !x[0].is(-type::int32)) fail("type");
      return fixed_decimals(x[0]->i, x[1]);
    default:
      fail("nyi");
  }
}

Value name_of_table(const Value& name) {
  if (!name.is(-type::symbol)) fail("type");
  if (is_file_name(name)) fail("nyi");
  return GlobalName(name->s).find();
}

}  // namespace

Value assign_right(const Value&, const Value& y) { return y; }

Value bang(const Value& x, const Value& y) {
  if (x.is(-type::symbol)) {
    Value enumeration = convert(to_longs(y), type::enumeration);
    set_domain(enumeration, x->s);
    return enumeration;
  }
  // Each key gets an empty list, which is how an empty table is made: flip`a`b!()
  if (x.is_array() && y.is(type::list) && y.size() == 0 && x.size() > 0)
    return make_dictionary(x, repeat(y, x.size()));
  if (!x.is_scalar()) return make_dictionary(x, is_keyed_table(y) ? unkey(y) : y);
  const int64_t number = to_integer(x);
  if (number < 0) return internal_function(number, y);
  return y.is(-type::symbol) ? set(y, key_table(number, get_global(y->s))) : key_table(number, y);
}

Value bang_more(Arguments arguments) {
  if (arguments.size() != 4) fail("rank");
  return functional_update(arguments);
}

Value question(const Value& x, const Value& y) {
  if (x.is(-type::symbol)) return enumerate_extending(x->s, y);
  if (x.is_scalar()) return roll(x, y);
  if (!x.is(type::dictionary)) return find(x, y);
  return call(keys(x), find(values(x), y));
}

Value question_more(Arguments arguments) {
  if (arguments.size() > 3) return functional_select(arguments);
  if (arguments[0].is(type::table)) fail("nyi");
  return vector_conditional(arguments[0], arguments[1], arguments[2]);
}

Value key(const Value& x) {
  if (x.is(type::dictionary)) return keys(x);
  if (x.is(type::enumeration)) return symbol(domain_of(x));
  if (x.is_vector()) return symbol(type_names[x.type()]);
  if (x.is(type::list) && x.size() > 0 && is_floating(x[0].type())) return matrix_inverse(x);
  if (!x.is(-type::symbol)) return til(x);
  if (is_file_name(x)) return list_directory(x);
  if (!*x->s) return namespace_names();
  const Value named = GlobalName(x->s).find();
  if (!named) return empty_list();
  return named.is(type::dictionary) ? keys(named) : x;
}

Value value_of(const Value& x) {
  check_stack();
  if (x.is(type::dictionary)) return values(x);
  if (x.item_type() == type::character) return evaluate_text(x.text());
  if (x.item_type() == type::enumeration) return resolve(x);
  if (x.is(-type::symbol)) return is_file_name(x) ? read_data_file(x) : get_global(x->s);
  if (is_derived(x)) return x[0];
  if (is_compound(x))
    return generate(x.size(), [&](Count i) { return is_gap(x[i]) ? identity() : x[i]; });
  if (x.is_function()) {
    if (x.is(type::lambda) || x.is(type::foreign) || x->g >= first_library_code) fail("nyi");
    return int64(x->g);
  }
  if (!x.is(type::list) && !x.is(type::symbol)) fail("type");
  if (x.size() == 0) return x;
  const Value head = first(x);
  const Value function =
      head.item_type() == type::character || head.is(-type::symbol) ? value_of(head) : head;
  return x.size() == 1 ? function
                       : q::apply(function, Arguments(to_general(x).items<Value>().subspan(1)));
}

Value type_of(const Value& x) {
  int number = x.is_mapped() ? type::anymap : x.type();
  // kdb+ defines these as lambdas, and the three comparisons as compositions.
  if ((x.is(type::unary) || x.is(type::binary)) && x->g >= first_library_code && !is_gap(x)) {
    number = primitive_of(x).shown.empty() ? type::lambda : type::composition;
  }
  return atom_of(type::int16, static_cast<int16_t>(number));
}

Value set(const Value& name, const Value& value) {
  if (!name.is(-type::symbol)) fail(name.is(type::list) ? "nyi" : "type");
  if (is_file_name(name)) {
    write_data_file(name, value);
  } else {
    GlobalName(name->s).set(value);
  }
  return name;
}

Value insert(const Value& name, const Value& rows) {
  Value table = name_of_table(name);
  if (!table) {
    set(name, rows.is(type::table) || is_keyed_table(rows) ? rows : unkey(enlist(rows)));
    return iota(count(get_global(name->s)));
  }
  const Count before = count(table);
  const Value added = as_rows(unkey(table), rows);
  if (is_keyed_table(table)) {
    const Value new_keys = take(column_names(keys(table)), added);
    if (maximum(member(new_keys, keys(table)))->g || count(distinct(new_keys)) < count(new_keys))
      fail("insert");
  }
  table = {};  // so that the variable is unshared
  upsert(name, added);
  return add(int64(before), iota(count(added)));
}

Value upsert(const Value& target, const Value& rows) {
  Value result = target;
  if (target.is(-type::symbol)) {
    if (is_file_name(target)) fail("nyi");
    amend_global(GlobalName(target->s), {}, find_operator(","), rows);
  } else {
    append(result, rows);
  }
  return result;
}

}  // namespace q
