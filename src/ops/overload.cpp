#include "ops/overload.h"

#include <sstream>

#include "args/codec.h"

namespace kiln::ops {
namespace {

c10::IValue parse_default(const std::string& literal, Kind kind) {
  if (literal == "none") return {};
  if (kind == Kind::flag) return literal == "true";
  if (kind == Kind::word) return literal;
  if (kind == Kind::number || literal.find('.') != std::string::npos) return std::stod(literal);
  std::vector<int64_t> items;
  std::istringstream stream(literal);
  for (std::string item; std::getline(stream, item, ',');) items.push_back(std::stoll(item));
  return kind == Kind::integers ? c10::IValue(items) : c10::IValue(items.at(0));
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

Overload::Overload(const Form& source)
    : form(source),
      kernel(std::get_if<Kernel>(&source.target)),
      schema(kernel ? kernel->schema : Schema::named(std::get<std::string>(source.target))) {
  if (!form.in_place.empty()) in_place = Schema::named(form.in_place).handle;

  struct Word {
    std::string name;
    std::optional<std::string> literal;
    bool floats_only;
    const Argument* argument;  // null if the schema has none of that name
  };
  std::vector<Word> words;
  // By slot. An argument without a label is not yet claimed by a word.
  std::vector<std::string> labels(schema.defaults.size());
  std::istringstream stream(form.arguments);
  for (std::string name; stream >> name;) {
    const auto literal = split_off(name, '=');
    const bool floats_only = split_off(name, '!').has_value();
    const auto schema_name = split_off(name, ':');
    const Argument* argument = schema.find(schema_name.value_or(name));
    if (argument) labels[argument->slot] = name;
    words.push_back({name, literal, floats_only, argument});
  }

  const auto is_unclaimed = [&](const Argument& each) { return labels[each.slot].empty(); };
  for (auto [name, literal, floats_only, argument] : words) {
    if (!argument) {
      const auto next = std::ranges::find_if(schema.arguments, is_unclaimed);
      if (next == schema.arguments.end()) fail("the operator has no argument for ", name);
      argument = &*next;
    }
    Parameter parameter{*argument, floats_only, args::is_dimension_argument(name)};
    parameter.name = labels[parameter.slot] = name;
    if (literal) schema.defaults[parameter.slot] = parse_default(*literal, parameter.kind);
    parameter.has_default |= literal.has_value();
    if (!parameter.has_default) ++required;
    parameters.push_back(std::move(parameter));
  }
  guards = Guards(schema, from_kiln, std::move(labels));
  if (schema.handle && schema.pointwise && parameters.front().slot == 0 &&
      guards.are_only_pointwise()) {
    direct = direct_call(*schema.handle, schema.defaults);
  }
}

std::string Overload::usage() const {
  std::vector<std::string> parts;
  for (const Parameter& parameter : parameters) {
    const c10::IValue& value = schema.defaults[parameter.slot];
    std::string part = parameter.name;
    if (parameter.has_default) part += value.isNone() ? "?" : "=" + default_text(value);
    parts.push_back(std::move(part));
  }
  return joined(parts, ";");
}

}  // namespace kiln::ops
