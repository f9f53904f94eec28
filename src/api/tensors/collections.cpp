// Vectors and dictionaries of tensors.
#include "api/tensors/catalog.h"
#include "api/tensors/construction.h"
#include "api/tensors/members.h"

namespace kiln::api {
namespace {

Tensor take_member(Call& call, View value) {
  if (!call.object(value)) return tensor::from_q(value, "each item");
  call.take_over(value);
  return call.need<Tensor>(value, "each item");
}

// One value for an index or key that is an atom, and a list of values for a list of them.
Tensors take_members(Call& call, View places, View values) {
  if (places.is_atom()) return {take_member(call, values)};
  Tensors members = values.is_null() ? Tensors(1) : vector_from(call, values);
  if (std::ssize(members) != places.count()) {
    fail("got ", counted(std::ssize(members), "value"), " for ", counted(places.count(), "place"));
  }
  return members;
}

NamedTensors take_named_members(Call& call, View keys, View values) {
  const auto names = args::read<std::vector<std::string>>(keys, "the keys", call);
  const Tensors members = take_members(call, keys, values);
  NamedTensors named;
  for (size_t i = 0; i < names.size(); ++i) named.set(names[i], members[i]);
  return named;
}

Value read_members(Call& call, View collection, View selection) {
  const Tensors members = selected_tensors(call, *call.object(collection), selection);
  return selection.is_atom() ? tensor::to_q(members.front()) : tensor::to_q(members);
}

void set_vector_members(Call& call, View handle, View places, View values) {
  auto& vector = call.need<Tensors>(handle, "v");
  const auto indices = places.integers();
  if (!indices) call.mismatch("the indices", "one or more longs", places);
  const Tensors members = take_members(call, places, values);
  const auto appends = [](int64_t index) { return index == -1 || index == kdb::null_long; };
  size_t count = vector.size();
  for (const int64_t index : *indices) appends(index) ? ++count : checked_index(index, count);
  for (size_t i = 0; i < members.size(); ++i) {
    const int64_t index = (*indices)[i];
    (appends(index) ? vector.emplace_back() : vector[index]) = members[i];
  }
}

void append_vector(Call& call, View handle, View other) {
  const Tensors added = call.need<Tensors>(other, "the second argument");
  auto& vector = call.need<Tensors>(handle, "v");
  vector.insert(vector.end(), added.begin(), added.end());
  if (handles::id_in(handle) != handles::id_in(other)) call.take_over(other);
}

Value make_or_use_vector(Call& call, View x) {
  if (const auto* vector = call.find<Tensors>(x)) return tensor::to_q(*vector);
  if (!x.is_general_list() || x.count() < 2 || !call.find<Tensors>(x.child(0))) {
    return call.handle(vector_from(call, x));
  }
  if (x.count() == 2 && !call.object(x.child(1))) return read_members(call, x.child(0), x.child(1));
  if (x.count() > 3) args::fail_unexpected(3, x.child(3), call);
  ObjectLock::switch_to(Access::changes);
  if (x.count() == 2) {
    append_vector(call, x.child(0), x.child(1));
  } else {
    set_vector_members(call, x.child(0), x.child(1), x.child(2));
  }
  return k::null();
}

// A tensor that a module or an optimizer may hold is overwritten in place, and not replaced.
void set_dictionary_members(TensorDictionary& dictionary, const NamedTensors& members) {
  std::vector<Overwrite> overwrites;
  NamedTensors replacements;
  for (const auto& [key, member] : members) {
    const Tensor* old = dictionary.tensors.find(key);
    if (old && old->defined() && (old->requires_grad() || dictionary.role != "tensor")) {
      // The values may be another entry's, which is about to change.
      overwrites.emplace_back(
          *old, member.defined() && members.size() > 1 ? member.detach().clone() : member);
    } else {
      replacements.add(key, member);
    }
  }
  for (const Overwrite& overwrite : overwrites) overwrite.run();
  for (const auto& [key, member] : replacements) dictionary.tensors.set(key, member);
}

Value make_or_use_dictionary(Call& call, View x) {
  if (const auto* whole = call.find<TensorDictionary>(x)) return tensor::to_q(whole->tensors);
  if (!x.is_general_list() || x.count() < 2 || !call.object(x.child(0))) {
    return call.handle(TensorDictionary{dictionary_from(call, x)});
  }
  auto& dictionary = call.need<TensorDictionary>(x.child(0), "the first argument");
  if (x.count() == 2 && !x.child(1).is_dictionary())
    return read_members(call, x.child(0), x.child(1));
  if (x.count() > 3) args::fail_unexpected(3, x.child(3), call);
  ObjectLock::switch_to(Access::changes);
  set_dictionary_members(dictionary, x.count() == 2
                                         ? dictionary_from(call, x.child(1))
                                         : take_named_members(call, x.child(1), x.child(2)));
  return k::null();
}

Value amend_in_place(Call& call, View x) {
  Reader arguments(x, call);
  Object& object = need_tensors(call, arguments.next("the target"), "the target");
  std::optional<View> place;
  if (!std::holds_alternative<Tensor>(object)) place = arguments.next("the index or key");
  if (place && place->count() != 1) call.mismatch("the place", "one index or key", *place);
  const Tensor target = *member_slots(call, object, place).front();
  const Tensor values = call.tensor(arguments.next("x"), "x");
  const bool async = arguments.maybe<bool>().value_or(false);
  arguments.finish();
  Overwrite(target, values).run(async);
  return k::null();
}

}  // namespace

Tensors vector_from(Call& call, View x) {
  Tensors members;
  if (x.is_null()) return members;
  if (x.is_table()) call.mismatch("the items", "tensors or arrays", x);
  const k::Items items(x);
  members.reserve(items.size());
  for (const View item : items) members.push_back(take_member(call, item));
  return members;
}

NamedTensors dictionary_from(Call& call, View x) {
  if (x.is_empty_list()) return {};
  if (x.is_dictionary()) return take_named_members(call, x.keys(), x.values());
  if (x.is_general_list() && x.count() == 2)
    return take_named_members(call, x.child(0), x.child(1));
  call.mismatch("the argument", "a q dictionary, (keys;values) or ()", x);
}

void add_collection_functions(Functions& functions) {
  add(functions,
      {
          {"amend", "(t;x;async=0b) | (v;index;x;async=0b) | (d;key;x;async=0b)",
           "Copies values into a tensor, which keeps its shape, dtype and device.", amend_in_place},
          {"dict",
           "() | dictionary | (keys;values) | d | (d;keys) | (d;dictionary) | (d;keys;values)",
           "Makes, reads or sets a dictionary of tensors, taking over the tensors put in.",
           make_or_use_dictionary, Access::reads},
          {"vector", "() | t | (x1;x2;..) | v | (v;indices) | (v;indices;values) | (v;v2)",
           "Makes, reads, sets or extends a list of tensors, taking over the tensors put in.",
           make_or_use_vector, Access::reads},
      });
}

}  // namespace kiln::api
