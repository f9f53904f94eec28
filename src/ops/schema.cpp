#include "ops/schema.h"

#include "base/error.h"
#include "ops/name_patterns.h"
#include "tensor/dtype.h"
#include "tensor/options.h"

namespace kiln::ops {
namespace {

struct KindNames {
  Kind kind;
  std::string_view in_schema;
  const char* in_help;
  const char* expected;
};

constexpr KindNames kind_names[] = {
    {Kind::tensor, "Tensor", "tensor", "a tensor or a rectangular array of one numeric type"},
    {Kind::tensors, "Tensor[]", "tensors", "a vector, or a list of tensors and arrays"},
    {Kind::indices, "Tensor?[]", "indices", "a vector, or a list of tensors, arrays and ::"},
    {Kind::scalar, "Scalar", "atom", "a numeric atom"},
    {Kind::scalars, "Scalar[]", "atoms", "a list of numeric atoms"},
    {Kind::integer, "int", "long", "a long"},
    {Kind::integers, "int[]", "longs", "longs"},
    {Kind::number, "float", "float", "a number"},
    {Kind::numbers, "float[]", "floats", "numbers"},
    {Kind::flag, "bool", "boolean", "a boolean"},
    {Kind::word, "str", "symbol", "a symbol or a string"},
    {Kind::dtype, "ScalarType", "dtype", "the name of a dtype"},
    {Kind::device, "Device", "device", "the name of a device"},
    {Kind::layout, "Layout", "layout", "`strided or `sparse"},
    {Kind::memory, "MemoryFormat", "memory", "`contiguous, `preserve, `channel2d or `channel3d"},
};

const KindNames& names_of(Kind kind) {
  return *std::ranges::find(kind_names, kind, &KindNames::kind);
}

// `real_type` tells a dtype from an int; `type` does not.
std::string type_text(const c10::Argument& argument) {
  std::string type = argument.real_type()->str();
  if (type.starts_with("Sym")) type.replace(0, 4, 1, static_cast<char>(std::tolower(type[3])));
  return type;
}

std::optional<Argument> describe_argument(const c10::Argument& source, size_t slot) {
  const auto kind = kind_of(source);
  if (!kind || (source.is_out() && kind != Kind::tensor)) return {};
  // Before 2.13 libtorch has names of its own for dimensions, which a schema shows as strings.
  if (kind == Kind::word && source.name().find("dim") != std::string::npos) return {};
  // Normalizations update their running statistics, though no schema says so.
  const bool is_written = (source.alias_info() && source.alias_info()->isWrite()) ||
                          source.name().starts_with("running_");
  return Argument{.name = source.name(),
                  .slot = slot,
                  .kind = *kind,
                  .nullable = type_text(source).ends_with('?'),
                  .has_default = source.default_value().has_value(),
                  .by_name_only = source.kwarg_only(),
                  .is_written = is_written,
                  .is_output = source.is_out(),
                  .repeat = static_cast<size_t>(source.N().value_or(1))};
}

std::optional<Result> describe_result(const Schema& schema, const c10::FunctionSchema& source) {
  if (!schema.arguments.empty() && schema.arguments.front().is_written) {
    return Result::first_argument;
  }
  const auto& returns = source.returns();
  const auto is_tensors = [](const auto& item) { return type_text(item).starts_with("Tensor"); };
  if (returns.empty()) return {};
  if (returns.size() > 1 && !std::ranges::all_of(returns, is_tensors)) return {};
  const std::string type = type_text(returns.front());
  if (returns.size() > 1 || type == "Tensor[]") return Result::tensors;
  if (type == "Tensor") return Result::tensor;
  if (type == "ScalarType") return Result::dtype;
  if (is_among(type, "int float bool Scalar")) return Result::atom;
  return {};
}

std::string literal(const c10::IValue& value, Kind kind) {
  if (value.isNone()) return "::";
  if (kind == Kind::dtype) return text("`", tensor::dtype_of(value.toScalarType()).name);
  if (kind == Kind::layout) return text("`", tensor::layout_name(value.toLayout()));
  if (kind == Kind::memory) return text("`", tensor::memory_name(value.toMemoryFormat()));
  return default_text(value);
}

}  // namespace

std::optional<Kind> kind_of(const c10::Argument& argument) {
  std::string type = type_text(argument);
  if (type.ends_with('?')) type.pop_back();
  const auto* names = std::ranges::find(kind_names, type, &KindNames::in_schema);
  return names == std::end(kind_names) ? std::nullopt : std::optional(names->kind);
}

const char* Argument::expected() const { return names_of(kind).expected; }

std::optional<Schema> Schema::of(const c10::OperatorHandle& handle) {
  const c10::FunctionSchema& declared = handle.schema();
  Schema schema{.handle = handle, .name = declared.name().substr(declared.name().find("::") + 2)};
  for (size_t slot = 0; slot < declared.arguments().size(); ++slot) {
    const c10::Argument& source = declared.arguments()[slot];
    if (source.is_out()) {
      ++schema.outputs;
    } else {
      schema.defaults.push_back(source.default_value().value_or(c10::IValue()));
    }
    if (type_text(source) == "Generator?" && source.default_value()) continue;
    auto argument = describe_argument(source, slot);
    if (!argument) return {};
    schema.arguments.push_back(std::move(*argument));
  }
  if (schema.outputs > 0 && schema.outputs != declared.returns().size()) return {};
  const auto result = describe_result(schema, declared);
  if (!result) return {};
  schema.result = *result;
  // Aliases and some in-place forms lack the tag.
  schema.pointwise =
      *result != Result::atom &&
      (handle.hasTag(at::Tag::pointwise) ||
       is_among(schema.name,
                "subtract multiply divide true_divide floor_divide greater greater_equal less "
                "less_equal not_equal eq ne ge gt le lt arctan2 special_xlogy"));
  return schema;
}

// Operators come and go between libtorch releases, so a missing one fails only its own calls.
Schema Schema::named(const std::string& overload) {
  const size_t dot = overload.find('.');
  const std::string variant = dot == std::string::npos ? "" : overload.substr(dot + 1);
  const auto found =
      c10::Dispatcher::singleton().findSchema({"aten::" + overload.substr(0, dot), variant});
  if (!found) fail("this libtorch has no operator ", overload);
  auto schema = of(*found);
  if (!schema) fail(overload, " takes or gives a type that q has no value for");
  return std::move(*schema);
}

const Argument* Schema::find(std::string_view argument) const {
  const auto found = std::ranges::find(arguments, argument, &Argument::name);
  return found == arguments.end() ? nullptr : &*found;
}

std::string Schema::full_name() const {
  const std::string overload = handle ? handle->schema().overload_name() : "";
  return name + "." + (overload.empty() ? "default" : overload);
}

const c10::OperatorHandle& Schema::aten_operator() const {
  if (!handle) fail("`", name, " is not one of ATen's operators");
  return *handle;
}

std::string Schema::usage() const {
  std::vector<std::string> parts;
  bool by_name = false;
  for (const Argument& argument : arguments) {
    if (argument.by_name_only && !std::exchange(by_name, true)) parts.emplace_back("*");
    std::string part = text(argument.name, ":", names_of(argument.kind).in_help);
    if (argument.nullable) part += "?";
    if (argument.has_default) part += "=" + literal(defaults[argument.slot], argument.kind);
    parts.push_back(std::move(part));
  }
  return text(full_name(), "(", joined(parts, ";"), ")");
}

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

}  // namespace kiln::ops
