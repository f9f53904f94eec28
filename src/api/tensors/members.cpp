#include "api/tensors/members.h"

#include <ATen/MemoryOverlap.h>

#include "tensor/dtype.h"
#include "tensor/linked.h"
#include "tensor/memory.h"

namespace kiln::api {
namespace {

Value map_by_name(const NamedTensors& tensors, TensorReader read, int type_if_empty) {
  k::List values;
  for (const auto& entry : tensors) values.add(read(entry.tensor));
  return k::dictionary(k::symbols(tensors.names()), std::move(values).collapsed(type_if_empty));
}

// Parameters come first, so that they hide buffers of the same name.
NamedTensors parameters_and_buffers_of(const Object& object) {
  const nn::ModulePointer own = module_of(object);
  check_not_compiled(object, "named tensors");
  const nn::ModulePointer module = own ? own : optimizer_of(object)->source();
  return module ? module->all_tensors() : NamedTensors();
}

}  // namespace

Object& need_tensors(Call& call, View value, std::string_view name) {
  Object* object = call.object(value);
  if (!object || !holds_only_tensors(*object)) {
    call.mismatch(name, "a tensor, a vector or a dictionary", value);
  }
  return *object;
}

Tensor& need_defined(Call& call, View value, std::string_view name) {
  auto& tensor = call.need<Tensor>(value, name);
  if (!tensor.defined()) fail(name, " is an undefined tensor");
  return tensor;
}

Value map_list(const Tensors& tensors, TensorReader read, int type_if_empty) {
  k::List values;
  for (const Tensor& tensor : tensors) values.add(read(tensor));
  return std::move(values).collapsed(type_if_empty);
}

Value map_tensors(Call& call, View handle, TensorReader read, int type_if_empty) {
  const Object& object = need_tensors(call, handle, "the argument");
  if (const auto* tensor = std::get_if<Tensor>(&object)) return read(*tensor);
  if (const auto* vector = std::get_if<Tensors>(&object))
    return map_list(*vector, read, type_if_empty);
  return map_by_name(std::get<TensorDictionary>(object).tensors, read, type_if_empty);
}

Value map_parameters(Call& call, View handle, TensorReader read, int type_if_empty) {
  const nn::ModulePointer module = module_of(call.need_object(handle, "the argument"));
  if (!module) return map_tensors(call, handle, read, type_if_empty);
  return map_by_name(module->all_parameters(), read, type_if_empty);
}

std::vector<Tensor*> member_slots(Call& call, Object& object, std::optional<View> selection) {
  std::vector<Tensor*> slots;
  if (auto* tensor = std::get_if<Tensor>(&object)) return {tensor};
  if (auto* vector = std::get_if<Tensors>(&object)) {
    if (!selection) {
      for (Tensor& tensor : *vector) slots.push_back(&tensor);
      return slots;
    }
    for (const int64_t index : args::read<Longs>(*selection, "the indices", call)) {
      slots.push_back(&(*vector)[checked_index(index, vector->size())]);
    }
    return slots;
  }
  NamedTensors& named = std::get<TensorDictionary>(object).tensors;
  if (!selection) {
    for (auto& entry : named) slots.push_back(&entry.tensor);
    return slots;
  }
  for (const auto& key : args::read<std::vector<std::string>>(*selection, "the keys", call)) {
    slots.push_back(named.find(key));
    if (!slots.back()) fail_unknown("key", key, named.names());
  }
  return slots;
}

Tensors selected_tensors(Call& call, Object& object, View selection) {
  Tensors selected;
  if (const auto* tensor = std::get_if<Tensor>(&object)) {
    if (!tensor->defined()) fail("an undefined tensor cannot be indexed");
    // The rows of a sparse tensor are copies, so changing them would do nothing.
    if (tensor->is_sparse()) fail("rows cannot be selected from a sparse tensor");
    for (const int64_t row : args::read<Longs>(selection, "the indices", call)) {
      selected.push_back(tensor->select(0, row));
    }
  } else if (!holds_only_tensors(object)) {
    const NamedTensors all = parameters_and_buffers_of(object);
    for (const auto& name : args::read<std::vector<std::string>>(selection, "the names", call)) {
      selected.push_back(all.at(name, "parameter or buffer"));
    }
  } else {
    for (const Tensor* slot : member_slots(call, object, selection)) selected.push_back(*slot);
  }
  return selected;
}

Value tensor_part(Call& call, View x, std::string_view what,
                  c10::function_ref<Tensor(const Tensor&)> part) {
  const bool as_handle = x.is_general_list() && x.count() == 1 && !x.is_boxed_long();
  Tensor result = part(call.need<Tensor>(as_handle ? x.child(0) : x, "the argument"));
  if (!as_handle) return tensor::to_q(result);
  if (!result.defined()) fail("the tensor has no ", what);
  return call.handle(std::move(result));
}

Reader array_arguments(Call& call, View x) {
  const bool alone = !x.is_general_list() || tensor::is_array(x);
  return {alone ? k::Items::single(x) : k::Items(x), call};
}

Longs read_size(Call& call, Reader& arguments) {
  const View size = arguments.next("size");
  if (call.object(size)) return need_defined(call, size, "size").sizes().vec();
  auto sizes = args::read<Longs>(size, "size", call);
  if (sizes.size() > tensor::max_dimensions) tensor::check_sizes(sizes);
  return sizes;
}

int64_t read_new_dimension(Reader& arguments) {
  const bool is_name = arguments.peek("dim").symbol().has_value();
  return arguments.need<int64_t>("dim") - (is_name ? 1 : 0);
}

at::Scalar read_fill_value(Call& call, View value, at::ScalarType type) {
  auto scalar = args::read<at::Scalar>(value, "value", call);
  // Bytes and chars have no infinity for a value that is too large, which libtorch then refuses.
  if (type == at::kByte || type == at::kChar) return scalar;
  return tensor::from_q(value, "value", type).item();
}

Tensor index_along(Call& call, const Tensor& tensor, int64_t dim, View index) {
  if (!tensor.defined()) fail("an undefined tensor cannot be indexed");
  if (tensor.dim() == 0) fail("a scalar cannot be indexed");
  dim = at::maybe_wrap_dim(dim, tensor.dim());
  if (index.is_atom()) return tensor.select(dim, args::read<int64_t>(index, "index", call));
  const Tensor indices = call.object(index)
                             ? need_defined(call, index, "index")
                             : at::tensor(args::read<Longs>(index, "index", call), at::kLong);
  if (!at::isIntegralType(indices.scalar_type(), false) || indices.dim() > 1 ||
      indices.is_sparse()) {
    fail("index must be a dense list of integers");
  }
  if (indices.numel() > 0) {
    checked_index(indices.min().item<int64_t>(), tensor.size(dim));
    checked_index(indices.max().item<int64_t>(), tensor.size(dim));
  }
  Longs sizes = tensor.sizes().vec();
  sizes[dim] = indices.numel();
  if (!tensor.is_sparse()) {
    tensor::check_dense_fits(sizes, tensor.scalar_type());
    // libtorch would still loop over the other dimensions, however large.
    if (tensor.numel() == 0) return tensor.reshape(sizes);
  }
  return tensor.index_select(dim, indices.reshape(-1).to(tensor.device(), at::kLong));
}

Overwrite::Overwrite(Tensor target, Tensor values) : target_(std::move(target)) {
  if (!target_.defined() || !values.defined())
    fail("an undefined tensor has no values to copy or replace");
  if (target_.is_sparse() ? values.sizes() != target_.sizes()
                          : !at::is_expandable_to(values.sizes(), target_.sizes())) {
    fail("the values must fit ", tensor::shape_text(target_.sizes()), ", got ",
         tensor::shape_text(values.sizes()));
  }
  if (values.is_complex() && !target_.is_complex()) fail("complex values do not fit a real tensor");
  if (!target_.is_sparse() && target_.numel() > 0) tensor::check_writable(target_);
  const at::NoGradGuard no_grad;
  if (!values.is_sparse() && values.is_alias_of(target_)) values = values.clone();
  values_ = tensor::Properties{.dtype = target_.scalar_type(), .layout = target_.layout()}.convert(
      std::move(values));
}

void Overwrite::run(bool async) const {
  const at::NoGradGuard no_grad;
  target_.copy_(values_, async);
}

}  // namespace kiln::api
