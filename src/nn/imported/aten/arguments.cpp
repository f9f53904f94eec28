#include "nn/imported/aten/arguments.h"

#include <ATen/ScalarOps.h>

#include "nn/imported/aten/nodes.h"
#include "tensor/dtype.h"

namespace kiln::nn::imported {
namespace {

using ArgumentKind = ops::Kind;

ArgumentKind kind_of_argument(const c10::Argument& argument) {
  const auto kind = ops::kind_of(argument);
  if (!kind || argument.is_out()) fail("with ", argument.name());
  return *kind;
}

bool is_list_kind(ArgumentKind kind) {
  return kind == ArgumentKind::tensors || kind == ArgumentKind::indices ||
         kind == ArgumentKind::integers || kind == ArgumentKind::numbers;
}

Tensor tensor_argument(const c10::IValue& value) {
  return value.isScalar() ? at::native::wrapped_scalar_tensor(value.toScalar()) : value.toTensor();
}

template <class Element, class Convert>
c10::IValue list_argument(const std::vector<Item>& items, const Frame* in, Convert convert) {
  c10::List<Element> list;
  list.reserve(items.size());
  for (const Item& item : items) list.push_back(convert(item_value(item, in)));
  return list;
}

at::ScalarType dtype_argument(const Item& item) {
  const auto type = tensor::dtype_named(item_value(item, nullptr).toStringRef());
  if (!type) fail("with an unknown dtype");
  return *type;
}

// IValue's accessors throw if an item has another type.
c10::IValue argument_value(ArgumentKind kind, const std::vector<Item>& items, const Frame* in) {
  using c10::IValue;
  const auto number = [](const IValue& value) { return value.toScalar().toDouble(); };
  switch (kind) {
    case ArgumentKind::tensor:
      return tensor_argument(item_value(items.front(), in));
    case ArgumentKind::tensors:
      return list_argument<Tensor>(items, in, tensor_argument);
    case ArgumentKind::indices:
      return list_argument<std::optional<Tensor>>(
          items, in, [](const IValue& value) { return value.toOptional<Tensor>(); });
    case ArgumentKind::integers:
      return list_argument<int64_t>(items, in, [](const IValue& value) { return value.toInt(); });
    case ArgumentKind::numbers:
      return list_argument<double>(items, in, number);
    case ArgumentKind::scalar:
      return item_value(items.front(), in).toScalar();
    case ArgumentKind::integer:
      return item_value(items.front(), in).toInt();
    case ArgumentKind::number:
      return number(item_value(items.front(), in));
    case ArgumentKind::flag:
      return item_value(items.front(), in).toScalar().toBool();
    case ArgumentKind::word:
      return item_value(items.front(), in).toStringRef();
    default:
      fail("with a layout or a memory format");
  }
}

}  // namespace

c10::IValue item_value(const Item& item, const Frame* in) {
  return std::visit(
      [in]<class Held>(const Held& held) {
        if constexpr (std::is_same_v<Held, InputPosition>) {
          return in ? in->value(held.position) : c10::IValue();
        } else if constexpr (std::is_same_v<Held, std::monostate>) {
          return c10::IValue();
        } else {
          return c10::IValue(held);
        }
      },
      item);
}

Arguments::Arguments(const c10::FunctionSchema& schema, const Operation& node) {
  for (const Attribute& attribute : node.attributes) {
    if (!schema.argumentIndexWithName(attribute.name)) fail("with ", printable(attribute.name));
  }
  for (const c10::Argument& argument : schema.arguments()) {
    const size_t slot = literals_.size();
    const ArgumentKind kind = kind_of_argument(argument);
    c10::IValue& literal = literals_.emplace_back();
    const auto given = std::ranges::find(node.attributes, argument.name(), &Attribute::name);
    if (kind == ArgumentKind::device) {
      computed_.push_back({slot, kind, {}});
      continue;
    }
    if (given == node.attributes.end()) {
      const auto& usual = argument.default_value();
      if (!usual) fail("without ", argument.name());
      literal = *usual;
      continue;
    }
    const std::vector<Item>& items = given->items;
    const bool is_single = !given->is_list && items.size() == 1;
    if (is_single && std::holds_alternative<std::monostate>(items.front()) &&
        argument.type()->kind() == c10::TypeKind::OptionalType) {
      continue;
    }
    if (!is_single && !is_list_kind(kind)) fail("with a list for ", argument.name());
    const auto is_input = [](const Item& item) {
      return std::holds_alternative<InputPosition>(item);
    };
    if (kind == ArgumentKind::dtype) {
      literal = dtype_argument(items.front());
      computed_.push_back({slot, kind, {}});
    } else if (std::ranges::any_of(items, is_input)) {
      computed_.push_back({slot, kind, items});
    } else {
      literal = argument_value(kind, items, nullptr);
    }
  }
}

bool Arguments::has_computed_integers() const {
  return std::ranges::any_of(computed_, [](const Computed& each) {
    return each.kind == ArgumentKind::integer || each.kind == ArgumentKind::integers;
  });
}

Stack Arguments::stack(const Frame& in) const {
  Stack stack = literals_;
  for (const auto& [slot, kind, items] : computed_) {
    if (kind == ArgumentKind::device) {
      stack[slot] = in.device();
    } else if (kind == ArgumentKind::dtype) {
      stack[slot] = in.settings().type_for(stack[slot].toScalarType());
    } else {
      stack[slot] = argument_value(kind, items, &in);
    }
  }
  return stack;
}

}  // namespace kiln::nn::imported
