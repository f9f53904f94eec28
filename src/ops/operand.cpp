#include "ops/operand.h"

#include <ATen/ScalarOps.h>

#include "k/items.h"
#include "tensor/codecs.h"
#include "tensor/convert.h"

namespace kiln::ops {
namespace {

Tensor array_operand(k::View value, std::string_view name, bool wraps_atom,
                     std::optional<at::Device> device, args::Objects& objects) {
  if (wraps_atom) {
    if (const auto scalar = args::Codec<at::Scalar>::read(value, objects)) {
      return at::native::wrapped_scalar_tensor(*scalar);
    }
  }
  const Tensor array = tensor::from_q(value, name);
  return device ? array.to(*device) : array;
}

template <class T>
T property(std::optional<T> tensor::Properties::* member, const Argument& argument, k::View value,
           args::Objects& objects) {
  const auto found = args::read<tensor::Properties>(value, argument.name, objects).*member;
  if (!found) args::fail_mismatch(argument.name, argument.expected(), value, objects);
  return *found;
}

Tensors tensor_list(const Argument& argument, const Operand& operand,
                    const ArrayConversion& conversion, args::Objects& objects) {
  if (const auto* vector = std::any_cast<Tensors>(&operand.object)) return *vector;
  Tensors tensors;
  for (const k::View item : k::Items(operand.view)) {
    const Operand member{item, objects.resolve(item)};
    tensors.push_back(member.tensor() ? *member.tensor()
                      : item.is_null()
                          ? Tensor()
                          : array_operand(item, argument.name, false, conversion.device, objects));
  }
  return tensors;
}

}  // namespace

c10::IValue read_argument(const Argument& argument, const Operand& operand,
                          const ArrayConversion& conversion, args::Objects& objects) {
  const k::View value = operand.view;
  const std::string& name = argument.name;
  switch (argument.kind) {
    case Kind::tensor:
      if (operand.tensor()) return *operand.tensor();
      return array_operand(value, name, conversion.wraps_atoms && !argument.is_written,
                           conversion.device, objects);
    case Kind::tensors:
      return tensor_list(argument, operand, conversion, objects);
    case Kind::indices: {
      c10::List<std::optional<Tensor>> indices;
      for (const Tensor& index : tensor_list(argument, operand, conversion, objects)) {
        indices.push_back(index.defined() ? std::optional(index) : std::nullopt);
      }
      return indices;
    }
    case Kind::scalar:
      return args::read<at::Scalar>(value, name, objects);
    case Kind::scalars: {
      c10::List<at::Scalar> items;
      for (const k::View item : k::Items(value)) {
        items.push_back(args::read<at::Scalar>(item, name, objects));
      }
      return items;
    }
    case Kind::integer:
      return args::read<int64_t>(value, name, objects);
    case Kind::integers: {
      const auto items = args::read<Longs>(value, name, objects);
      return value.is_atom() ? Longs(argument.repeat, items.front()) : items;
    }
    case Kind::number:
      return args::read<double>(value, name, objects);
    case Kind::numbers:
      return args::read<std::vector<double>>(value, name, objects);
    case Kind::flag:
      return args::read<bool>(value, name, objects);
    case Kind::word:
      return (value.symbol() ? value.symbol() : value.string()).value_or("");
    case Kind::dtype:
      return args::read<at::ScalarType>(value, name, objects);
    case Kind::device:
      return property(&tensor::Properties::device, argument, value, objects);
    case Kind::layout:
      return property(&tensor::Properties::layout, argument, value, objects);
    case Kind::memory:
      return property(&tensor::Properties::memory, argument, value, objects);
  }
  return {};
}

}  // namespace kiln::ops
