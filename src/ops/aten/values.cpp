#include "ops/aten/values.h"

#include "k/items.h"

namespace kiln::ops::aten {
namespace {

// No operator has a use for more, and a long simple list would be taken apart atom by atom.
constexpr int64_t most_list_items = 1 << 20;

// From nearest to furthest.
enum Nearness { exact, general, widened, as_tensor };

std::optional<int> when(bool fits, Nearness nearness) {
  return fits ? std::optional<int>(nearness) : std::nullopt;
}

template <class T>
bool reads_as(k::View value, args::Objects& objects) {
  return args::Codec<T>::read(value, objects).has_value();
}

bool holds_tensors(Kind kind) { return kind == Kind::tensors || kind == Kind::indices; }

template <class Test>
bool is_list_of(k::View value, Test test) {
  return value.is_list() && value.count() <= most_list_items &&
         std::ranges::all_of(k::Items(value), test);
}

std::optional<std::string> word_in(k::View value) {
  return value.symbol() ? value.symbol() : value.string();
}

template <class T>
T property(std::optional<T> tensor::Properties::* member, const Argument& argument, k::View value,
           args::Objects& objects) {
  const auto found = args::read<tensor::Properties>(value, argument.name, objects).*member;
  if (!found) args::fail_mismatch(argument.name, argument.expected(), value, objects);
  return *found;
}

Tensors tensor_list(const Argument& argument, const Operand& operand, const Company& company,
                    args::Objects& objects) {
  if (const auto* vector = std::any_cast<Tensors>(&operand.object)) return *vector;
  Tensors tensors;
  for (const k::View item : k::Items(operand.view)) {
    const Operand member{item, objects.resolve(item)};
    tensors.push_back(member.tensor() ? *member.tensor()
                      : item.is_null()
                          ? Tensor()
                          : array_operand(item, argument.name, false, company.device, objects));
  }
  return tensors;
}

}  // namespace

bool is_omitted(const Argument& argument, k::View value) {
  if (!argument.nullable && !argument.has_default) return false;
  if (!args::is_absent(value)) return false;
  // To a list, () is a list of none; and a null is a number wherever None is not allowed.
  const bool is_list = holds_tensors(argument.kind) || argument.kind == Kind::integers;
  if (is_list && value.is_empty_list()) return false;
  if (argument.kind == Kind::tensor && value.is_simple_list()) return false;
  return argument.nullable || argument.kind != Kind::scalar || !value.number();
}

std::optional<int> distance(const Argument& argument, const Operand& operand,
                            args::Objects& objects) {
  const k::View value = operand.view;
  if (operand.object.has_value()) {
    if (holds_tensors(argument.kind)) return when(std::any_cast<Tensors>(&operand.object), exact);
    return when(argument.kind == Kind::tensor && operand.tensor(), exact);
  }
  if (is_omitted(argument, value)) return argument.nullable ? exact : general;
  if (args::is_dimension_argument(argument.name)) {
    if (const auto indices = objects.dimension_indices(value)) {
      return distance(argument, {indices->view(), {}}, objects);
    }
  }
  switch (argument.kind) {
    case Kind::tensor:
      return when(tensor::is_array(value), value.is_atom() ? as_tensor : general);
    case Kind::tensors:
    case Kind::indices:
      return when(is_list_of(value,
                             [&](k::View item) {
                               return Operand{item, objects.resolve(item)}.tensor() ||
                                      tensor::is_array(item) ||
                                      (item.is_null() && argument.kind == Kind::indices);
                             }),
                  widened);
    case Kind::scalar:
      return when(reads_as<at::Scalar>(value, objects), general);
    case Kind::scalars:
      return when(
          is_list_of(value, [&](k::View item) { return reads_as<at::Scalar>(item, objects); }),
          general);
    case Kind::integer:
      return when(reads_as<int64_t>(value, objects), exact);
    case Kind::integers:
      return when(reads_as<Longs>(value, objects), value.is_atom() ? general : exact);
    case Kind::number:
      return when(reads_as<double>(value, objects), value.integer() ? widened : exact);
    case Kind::numbers:
      return when(reads_as<std::vector<double>>(value, objects), widened);
    case Kind::flag:
      return when(value.boolean().has_value(), exact);
    case Kind::word:
      return when(word_in(value).has_value(), exact);
    default:  // any symbol, so that a misspelling is reported as such
      return when(value.symbol().has_value(), exact);
  }
}

Tensors handles_in(const Argument& argument, const Operand& operand, args::Objects& objects) {
  if (const Tensor* tensor = operand.tensor()) return {*tensor};
  if (const auto* vector = std::any_cast<Tensors>(&operand.object)) return *vector;
  Tensors tensors;
  if (!holds_tensors(argument.kind)) return tensors;
  for (const k::View item : k::Items(operand.view)) {
    const Operand member{item, objects.resolve(item)};
    if (member.tensor()) tensors.push_back(*member.tensor());
  }
  return tensors;
}

c10::IValue convert(const Argument& argument, const Operand& operand, const Company& company,
                    args::Objects& objects) {
  const k::View value = operand.view;
  const std::string& name = argument.name;
  switch (argument.kind) {
    case Kind::tensor:
      if (operand.tensor()) return *operand.tensor();
      return array_operand(value, name, company.wraps_atoms && !argument.is_written, company.device,
                           objects);
    case Kind::tensors:
      return tensor_list(argument, operand, company, objects);
    case Kind::indices: {
      c10::List<std::optional<Tensor>> indices;
      for (const Tensor& index : tensor_list(argument, operand, company, objects)) {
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
      return word_in(value).value_or("");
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

}  // namespace kiln::ops::aten
