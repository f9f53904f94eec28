// Applying data: lists, dictionaries, tables, names and handles.
#include "core/list.h"
#include "eval/apply.h"
#include "host/host.h"
#include "ipc/ipc.h"
#include "verbs/verbs.h"

namespace q {
namespace {

Value index_list(const Value& list, const Value& index, Arguments rest) {
  if (index.is_scalar()) {
    Value found = item(list, to_integer(index));
    return rest.empty() ? found : q::apply(found, rest);
  }
  if (selects_all(index))
    return rest.empty() ? list
                        : map_items(list, [&](const Value& part) { return q::apply(part, rest); });
  if (index.is(type::list) && index.size() == 0)
    return list.is(type::table) ? slice(list, 0, 0) : empty_list();
  if (!index.is_vector())
    return descend(index, [&](const Value& part) { return index_list(list, part, rest); });
  if (rest.empty()) return gather(list, to_longs(index).items<int64_t>());
  return map_items(index, [&](const Value& part) { return index_list(list, part, rest); });
}

bool names_columns(const Value& index) {
  const Value* inner = &index;
  while (inner->is(type::list) && inner->size() > 0) inner = &(*inner)[0];
  return is_symbolic(inner->item_type());
}

}  // namespace

Value key_positions(const Value& dictionary, const Value& wanted) {
  const Value& all = keys(dictionary);
  if (all.is(type::symbol) && wanted.is(-type::symbol) &&
      dictionary.attribute() == Attribute::none) {
    const Count position = position_of(all, wanted->s);
    return int64(position < 0 ? all.size() : position);
  }
  return dictionary.attribute() == Attribute::sorted ? bin(all, wanted) : find(all, wanted);
}

Value index_at_depth(const Value& data, Arguments path) {
  const Value& index = path[0];
  const Arguments rest = path.subspan(1);
  if (data.is(type::dictionary)) {
    if (!selects_all(index)) return index_list(values(data), key_positions(data, index), rest);
    return rest.empty() ? data : make_dictionary(keys(data), index_list(values(data), index, rest));
  }
  if (data.is(type::table)) {
    if (names_columns(index)) return index_at_depth(column_dictionary(data), path);
    // t[rows;`c] reads the one column, rather than building each row.
    if (!rest.empty() && rest[0].is(-type::symbol))
      return index_list(call(data, rest[0]), index, rest.subspan(1));
  }
  if (data.is_list()) return index_list(data, index, rest);
  if (data.is(-type::symbol)) {
    if (*data->s == ':') return one_shot_request(data, path);
    return q::apply(get_global(data->s), path);
  }
  if (!rest.empty()) fail("rank");
  if (!data.is(-type::int64) && !data.is(-type::int32)) fail("type");
  return write_handle(data, index);
}

}  // namespace q
