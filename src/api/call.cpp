#include "api/call.h"

#include "api/lock.h"
#include "tensor/dimension_names.h"
#include "tensor/dtype.h"
#include "tensor/linked.h"

namespace kiln::api {

Call::~Call() {
  for (const int64_t id : made_) handles::release(id);
}

Object* Call::object(View value) {
  const auto id = handles::id_in(value);
  if (!id) return nullptr;
  auto found = handles::find(*id);
  if (!found) throw StaleHandle();
  return held_.emplace_back(std::move(found->object)).get();
}

Object& Call::need_object(View value, std::string_view name) {
  if (Object* found = object(value)) return *found;
  mismatch(name, "a handle", value);
}

void Call::mismatch(std::string_view name, std::string_view expected, View value) {
  args::fail_mismatch(name, expected, value, *this);
}

Tensor Call::tensor(View value, std::string_view name) {
  const Object* found = object(value);
  if (!found && !value.is_null()) return tensor::from_q(value, name);
  const Tensor* shared = std::get_if<Tensor>(found);
  if (!shared) mismatch(name, "a tensor or an array", value);
  if (!shared->defined()) fail(name, " is an undefined tensor");
  met_handle_ = true;
  return *shared;
}

Tensors Call::inputs(Views values, std::string_view name) {
  Tensors tensors;
  if (values.size() == 2 && object(values[0]) && values[1].symbols()) {
    if (auto selected = select(*object(values[0]), values[1])) return std::move(*selected);
  }
  for (const View value : values) add_inputs(value, name, 0, tensors);
  return tensors;
}

void Call::add_inputs(View value, std::string_view name, size_t depth, Tensors& tensors) {
  if (const Object* found = object(value)) {
    if (!holds_only_tensors(*found)) mismatch(name, "tensors or arrays", value);
    met_handle_ = true;
    std::ranges::copy(tensors_of(*found), std::back_inserter(tensors));
    return;
  }
  if (!value.is_general_list() || tensor::is_array(value)) {
    tensors.push_back(tensor::from_q(value, name));
    return;
  }
  if (const Object* first = value.count() == 2 ? object(value.child(0)) : nullptr) {
    if (const auto selected = select(*first, value.child(1))) {
      met_handle_ = true;
      std::ranges::copy(*selected, std::back_inserter(tensors));
      return;
    }
  }
  // No module takes more inputs, so a longer list is a malformed array, and is reported as one.
  constexpr int64_t most_inputs = 8;
  if (value.count() > most_inputs) tensor::from_q(value, name);
  // A few shared lists could otherwise stand for any number of inputs.
  constexpr size_t most_levels = 6;
  if (depth == most_levels) fail("lists in ", name, " nest past the limit of ", most_levels);
  for (const View item : k::Items(value)) add_inputs(item, name, depth + 1, tensors);
}

Value Call::handle(Object object) {
  Value result = handles::create(std::move(object), ownership_);
  if (const auto id = handles::id_in(result)) made_.push_back(*id);
  return result;
}

Value Call::answer(Tensor result) {
  return met_handle_ ? handle(std::move(result)) : tensor::to_q(result);
}

Value Call::answer(Tensors results) {
  return met_handle_ ? handle(std::move(results)) : tensor::to_q(results);
}

void Call::take_over(View handle) {
  const auto id = handles::id_in(handle);
  if (id && ownership_ == Ownership::manual && handle.is_boxed_long()) taken_.push_back(*id);
}

void Call::succeed() {
  for (const int64_t id : taken_) handles::release(id);
  made_.clear();
}

std::any Call::resolve(View value) {
  const Object* found = object(value);
  if (!found) return {};
  if (const auto* dictionary = std::get_if<TensorDictionary>(found)) return dictionary->tensors;
  return std::visit([](const auto& held) { return std::any(held); }, *found);
}

std::string Call::describe(View value) {
  const Object* found = object(value);
  return found ? with_article(class_name(*found)) : k::describe(value);
}

std::optional<Value> Call::dimension_indices(View names) {
  std::optional<int64_t> rank;
  for (const auto& held : held_) {
    if (!holds_only_tensors(*held)) continue;
    for (const Tensor& member : tensors_of(*held)) {
      if (!rank) rank = member.dim();
      // Only tensors of the first one's rank count: the names of a tensor of indices, say, tell
      // nothing of the tensor that they index.
      if (member.dim() != rank) continue;
      if (const auto indices = tensor::dimension_indices(member, names)) {
        return names.is_atom() ? k::integer(indices->front()) : k::integers(*indices);
      }
    }
  }
  return std::nullopt;
}

std::string Call::with_article(std::string_view noun) {
  if (noun == "exported") return "an exported model";
  return text(noun.starts_with('o') ? "an " : "a ", noun);
}

std::optional<Tensors> select(const Object& object, View selection) {
  Tensors selected;
  if (const auto* vector = std::get_if<Tensors>(&object)) {
    const auto indices = selection.integers();
    if (!indices) return std::nullopt;
    for (const int64_t index : *indices) {
      selected.push_back((*vector)[checked_index(index, vector->size())]);
    }
    return selected;
  }
  const auto* dictionary = std::get_if<TensorDictionary>(&object);
  const auto keys = selection.symbols();
  if (!dictionary || !keys) return std::nullopt;
  for (const std::string& key : *keys) selected.push_back(dictionary->tensors.at(key));
  return selected;
}

size_t checked_index(int64_t index, size_t count) {
  if (index < 0 || index >= static_cast<int64_t>(count)) {
    fail("index ", index, " is out of range for ", counted(count, "item"));
  }
  return index;
}

void check_output(const Tensor& output, const Tensor& result) {
  if (!output.defined()) fail("out is an undefined tensor");
  tensor::check_not_linked(output);
  if (at::GradMode::is_enabled() && (output.requires_grad() || result.requires_grad())) {
    fail("out cannot be used with tensors that need gradients");
  }
  tensor::check_receives(output, tensor::names_of(result));
  if (output.is_sparse() != result.is_sparse()) fail("out must have the result's layout");
  if (!at::canCast(result.scalar_type(), output.scalar_type())) {
    fail("out must be able to hold ", tensor::dtype_of(result.scalar_type()).name, " values, got ",
         tensor::dtype_of(output.scalar_type()).name);
  }
}

void write_output(const Tensor& output, const Tensor& result) {
  ObjectLock::switch_to(Access::changes);
  check_output(output, result);
  const tensor::Names names = tensor::names_of(result);
  Tensor values = tensor::cast(result, output.scalar_type());
  if (!output.is_sparse()) {
    if (values.is_alias_of(output)) values = values.clone();
    output.resize_(values.sizes());
  }
  output.copy_(values);
  if (!names.empty()) tensor::with_names(output, names);
}

}  // namespace kiln::api
