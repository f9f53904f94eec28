// Freeing and reusing handles.
#include "api/function.h"
#include "api/tensors/catalog.h"
#include "api/tensors/construction.h"
#include "api/tensors/members.h"
#include "k/results.h"
#include "k/workspace.h"

namespace kiln::api {
namespace {

Value free_handles(Call& call, View x) {
  if (const auto id = handles::id_in(x)) {
    if (!handles::release(*id)) throw StaleHandle();
    return k::null();
  }
  // ktorch's scripts rely on free() to free everything. In .kiln an empty list frees nothing.
  if (x.is_null() || (x.is_nothing() && call.ownership() == Ownership::manual)) {
    for (const Handle& handle : handles::all()) {
      if (handle.ownership == call.ownership()) handles::release(handle.id);
    }
    return k::null();
  }
  const View list = x.is_dictionary() ? x.values() : x;
  if (list.is_simple_list() && list.count() > 0) call.mismatch("the argument", "handles", list);
  const k::Items items(list);
  for (const View item : items) call.need_object(item, "each item");
  for (const View item : items) handles::release(handles::id_in(item).value_or(0));
  return k::null();
}

Value return_value(Call& call, View x) {
  call.take_over(x);
  if (const auto* vector = call.find<Tensors>(x)) return tensor::to_q(*vector);
  if (const auto* named = call.find<TensorDictionary>(x)) return tensor::to_q(named->tensors);
  return tensor::to_q(call.need<Tensor>(x, "the argument"));
}

Value use(Call& call, View target) {
  const View source = call.argument(1);
  Object& object = need_tensors(call, target, "the target");
  if (handles::id_in(target) == handles::id_in(source)) return k::null();
  if (const Object* other = call.object(source); other && other->index() == object.index()) {
    object = *other;
    call.take_over(source);
  } else if (std::holds_alternative<Tensor>(object)) {
    object = tensor_from(call, source);
  } else if (std::holds_alternative<Tensors>(object)) {
    object = vector_from(call, source);
  } else {
    object = TensorDictionary{dictionary_from(call, source)};
  }
  return k::null();
}

Value add_reference(Call& call, View x) { return call.handle(call.need_object(x, "the argument")); }

Value class_of(Call& call, View x) {
  return k::symbol(class_name(call.need_object(x, "the argument")));
}

Value is_mapped(Call&, View x) {
  const auto id = handles::id_in(x);
  return k::boolean(id && handles::find(*id));
}

Value resolve_value(Call&, View x) {
  const std::string problem = "q cannot serialise " + k::describe(x);
  const Value size =
      k::result_from_q(kdb::k(0, "-22!", Value::retain(x).release(), kdb::K{}), problem);
  k::reserve_list(k::type::byte, size.view().integer().value_or(0));
  const Value bytes = k::serialised(x, problem);
  const k::Footprint copy = k::footprint_of(x);
  k::check_workspace_has_room(copy.bytes, copy.largest_block);
  return k::deserialised(bytes, problem);
}

}  // namespace

void add_reserved_word_aliases(Functions& functions) {
  add(functions, {{"Use", "Use[target;source]", "As use, which is a reserved word in KDB-X.", use,
                   Access::changes, 2}});
}

void add_handle_functions(Functions& functions) {
  add(functions,
      {
          {"addref", "handle", "A second handle on the same object.", add_reference, Access::reads},
          {"class", "handle", "What kind of object a handle stands for.", class_of, Access::reads},
          {"free", "handle | handles | []", "Releases handles; [] releases all of them.",
           free_handles, Access::reads},
          {"mapped", "anything", "Whether the value is a live handle.", is_mapped, Access::reads},
          {"resolve", "anything", "A copy of a q value, made by serialising it.", resolve_value,
           Access::reads},
          {"return", "t | v | d", "The value as q data, taking over the handle.", return_value,
           Access::reads},
          {"use", "use[target;source]", "Points a handle at other data, taking over the source.",
           use, Access::changes, 2},
      });
}

}  // namespace kiln::api
