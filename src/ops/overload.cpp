#include "ops/overload.h"

#include <sstream>

#include "args/codec.h"

namespace kiln::ops {
namespace {

// Operators come and go between libtorch releases, so a missing one fails only its own calls.
c10::OperatorHandle find_operator(const std::string& overload) {
  const size_t dot = overload.find('.');
  const std::string variant = dot == std::string::npos ? "" : overload.substr(dot + 1);
  const auto handle =
      c10::Dispatcher::singleton().findSchema({"aten::" + overload.substr(0, dot), variant});
  if (!handle) fail("this libtorch has no operator ", overload);
  return *handle;
}

// `real_type` tells a dtype from an int; `type` does not.
void read_type(Parameter& parameter, const c10::Argument& argument) {
  c10::TypePtr type = argument.real_type();
  if (const auto optional = type->cast<c10::OptionalType>()) {
    parameter.nullable = true;
    type = optional->getElementType();
  }
  constexpr std::pair<c10::TypeKind, Type> types[] = {
      {c10::TypeKind::TensorType, Type::tensor}, {c10::TypeKind::NumberType, Type::scalar},
      {c10::TypeKind::IntType, Type::integer},   {c10::TypeKind::SymIntType, Type::integer},
      {c10::TypeKind::FloatType, Type::number},  {c10::TypeKind::BoolType, Type::flag},
      {c10::TypeKind::ListType, Type::integers}, {c10::TypeKind::ScalarTypeType, Type::dtype},
      {c10::TypeKind::StringType, Type::word},
  };
  const auto* found =
      std::ranges::find(types, type->kind(), &std::pair<c10::TypeKind, Type>::first);
  if (found == std::end(types)) fail("cannot pass ", argument.name(), ", a ", type->str());
  parameter.type = found->second;
  parameter.has_default = argument.default_value().has_value();
  parameter.repeat = argument.N().value_or(1);
}

c10::IValue parse_default(const std::string& literal, Type type) {
  if (literal == "none") return {};
  if (type == Type::flag) return literal == "true";
  if (type == Type::word) return literal;
  if (type == Type::number || literal.find('.') != std::string::npos) return std::stod(literal);
  std::vector<int64_t> items;
  std::istringstream stream(literal);
  for (std::string item; std::getline(stream, item, ',');) items.push_back(std::stoll(item));
  return type == Type::integers ? c10::IValue(items) : c10::IValue(items.at(0));
}

// Removes the marker and what follows it, and returns the latter.
std::optional<std::string> split_off(std::string& word, char marker) {
  const size_t position = word.find(marker);
  if (position == std::string::npos) return std::nullopt;
  std::string tail = word.substr(position + 1);
  word.resize(position);
  return tail;
}

decltype(Overload::direct) direct_call(const c10::OperatorHandle& handle, const Stack& defaults) {
  using In = const Tensor&;
  using Operands = std::span<const Tensor>;
  std::string types;
  for (const c10::Argument& argument : handle.schema().arguments()) {
    types += argument.real_type()->str() + " ";
  }
  if (types == "Tensor ") {
    return [op = handle.typed<Tensor(In)>()](Operands x) { return op.call(x[0]); };
  }
  if (types == "Tensor Tensor ") {
    return [op = handle.typed<Tensor(In, In)>()](Operands x) { return op.call(x[0], x[1]); };
  }
  if (types != "Tensor Tensor Scalar " || !defaults[2].isScalar()) return nullptr;
  return [op = handle.typed<Tensor(In, In, const at::Scalar&)>(),
          factor = defaults[2].toScalar()](Operands x) { return op.call(x[0], x[1], factor); };
}

}  // namespace

std::string default_text(const c10::IValue& value) {
  if (value.isBool()) return value.toBool() ? "1b" : "0b";
  if (value.isString()) return "`" + value.toStringRef();
  if (value.isDouble()) return text(value.toDouble());
  if (!value.isList()) return text(value);
  std::vector<std::string> items;
  items.reserve(value.toListRef().size());
  for (const c10::IValue& item : value.toListRef()) items.push_back(text(item));
  return items.empty() ? "()" : joined(items, " ");
}

const char* Parameter::expected() const {
  constexpr const char* descriptions[] = {
      "a tensor or an array", "a numeric atom",      "a long",   "a number", "a boolean",
      "one or more longs",    "the name of a dtype", "a symbol",
  };
  return floats_only ? "a float" : descriptions[static_cast<size_t>(type)];
}

Overload::Overload(const Form& source) : form(source), kernel(std::get_if<Kernel>(&source.target)) {
  const c10::FunctionSchema* schema = nullptr;
  if (kernel) {
    several_results = kernel->several;
    defaults.resize(kernel->slots.size());
  } else {
    handle = find_operator(std::get<std::string>(form.target));
    if (!form.in_place.empty()) in_place = find_operator(form.in_place);
    schema = &handle->schema();
    // `equal` has the tag too, but gives a boolean and does not broadcast.
    pointwise =
        handle->hasTag(at::Tag::pointwise) && schema->returns()[0].type()->cast<c10::TensorType>();
    several_results = schema->returns().size() > 1;
    for (const c10::Argument& argument : schema->arguments()) {
      defaults.push_back(argument.default_value().value_or(c10::IValue()));
    }
  }

  struct Word {
    std::optional<std::string> literal;
    std::optional<int> slot;
  };
  std::vector<Word> words;
  std::vector<bool> claimed(defaults.size());
  std::istringstream stream(form.arguments);
  for (std::string name; stream >> name;) {
    const auto literal = split_off(name, '=');
    const bool floats_only = split_off(name, '!').has_value();
    const auto schema_name = split_off(name, ':');
    const auto slot =
        schema ? schema->argumentIndexWithName(schema_name.value_or(name)) : std::nullopt;
    if (slot) claimed[*slot] = true;
    words.push_back({literal, slot});
    parameters.push_back({.name = name,
                          .floats_only = floats_only,
                          .is_dimension = args::is_dimension_argument(name)});
  }

  for (size_t i = 0; i < parameters.size(); ++i) {
    Parameter& parameter = parameters[i];
    const auto& [literal, slot] = words[i];
    parameter.slot = slot.value_or(std::ranges::find(claimed, false) - claimed.begin());
    claimed.at(parameter.slot) = true;
    if (schema) {
      read_type(parameter, schema->arguments()[parameter.slot]);
    } else {
      parameter.type = kernel->slots[parameter.slot].type;
      parameter.nullable = kernel->slots[parameter.slot].nullable;
    }
    if (literal) defaults[parameter.slot] = parse_default(*literal, parameter.type);
    parameter.has_default |= literal.has_value();
    if (!parameter.has_default) ++required;
  }
  if (handle && pointwise && parameters.front().slot == 0) direct = direct_call(*handle, defaults);
}

std::string Overload::usage() const {
  std::vector<std::string> parts;
  for (const Parameter& parameter : parameters) {
    const c10::IValue& value = defaults[parameter.slot];
    std::string part = parameter.name;
    if (parameter.has_default) part += value.isNone() ? "?" : "=" + default_text(value);
    parts.push_back(std::move(part));
  }
  return joined(parts, ";");
}

}  // namespace kiln::ops
