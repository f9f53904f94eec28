#include "ops/aten/signature.h"

#include <map>

#include "base/error.h"
#include "ops/aten/refusals.h"
#include "ops/overload.h"
#include "tensor/dtype.h"
#include "tensor/options.h"

namespace kiln::ops::aten {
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

std::optional<Argument> read_argument(const c10::Argument& source, size_t slot) {
  std::string type = type_text(source);
  const bool nullable = type.ends_with('?');
  if (nullable) type.pop_back();
  const auto* names = std::ranges::find(kind_names, type, &KindNames::in_schema);
  if (names == std::end(kind_names) || (source.is_out() && names->kind != Kind::tensor)) return {};
  // Before 2.13 libtorch has names of its own for dimensions, which a schema shows as strings.
  if (names->kind == Kind::word && source.name().find("dim") != std::string::npos) return {};
  // Normalizations update their running statistics, though no schema says so.
  const bool is_written = (source.alias_info() && source.alias_info()->isWrite()) ||
                          source.name().starts_with("running_");
  return Argument{.name = source.name(),
                  .slot = slot,
                  .kind = names->kind,
                  .nullable = nullable,
                  .has_default = source.default_value().has_value(),
                  .by_name_only = source.kwarg_only(),
                  .is_written = is_written,
                  .is_output = source.is_out(),
                  .repeat = static_cast<size_t>(source.N().value_or(1))};
}

std::optional<Result> read_result(const Signature& signature) {
  if (!signature.arguments.empty() && signature.arguments.front().is_written) {
    return Result::first_argument;
  }
  const auto& returns = signature.handle.schema().returns();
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

// The overloads that q could call, by operator and then by overload.
using Catalog = std::map<std::string, std::map<std::string, Signature, std::less<>>, std::less<>>;

const Catalog& catalog() {
  static const Catalog operators = [] {
    constexpr std::string_view prefix = "aten::";
    auto& dispatcher = c10::Dispatcher::singleton();
    Catalog found;
    for (const c10::OperatorName& name : dispatcher.getAllOpNames()) {
      const auto handle = dispatcher.findSchema(name);
      if (!handle || !name.name.starts_with(prefix)) continue;
      auto& overloads = found[name.name.substr(prefix.size())];
      if (auto signature = Signature::of(*handle)) {
        overloads.emplace(name.overload_name, std::move(*signature));
      }
    }
    return found;
  }();
  return operators;
}

std::string_view without_overload(std::string_view name) { return name.substr(0, name.find('.')); }

}  // namespace

const char* Argument::expected() const { return names_of(kind).expected; }

std::optional<Signature> Signature::of(const c10::OperatorHandle& handle) {
  const c10::FunctionSchema& schema = handle.schema();
  Signature signature{.handle = handle, .name = schema.name().substr(schema.name().find("::") + 2)};
  if (refusal_of(signature.name)) return {};
  for (size_t slot = 0; slot < schema.arguments().size(); ++slot) {
    const c10::Argument& source = schema.arguments()[slot];
    if (source.is_out()) {
      ++signature.outputs;
    } else {
      signature.defaults.push_back(source.default_value().value_or(c10::IValue()));
    }
    if (type_text(source) == "Generator?" && source.default_value()) continue;
    auto argument = read_argument(source, slot);
    if (!argument) return {};
    signature.arguments.push_back(std::move(*argument));
  }
  if (signature.outputs > 0 && signature.outputs != schema.returns().size()) return {};
  const auto result = read_result(signature);
  if (!result) return {};
  signature.result = *result;
  // Aliases and some in-place forms lack the tag.
  signature.pointwise =
      *result != Result::atom &&
      (handle.hasTag(at::Tag::pointwise) ||
       is_among(signature.name,
                "subtract multiply divide true_divide floor_divide greater greater_equal less "
                "less_equal not_equal eq ne ge gt le lt arctan2 special_xlogy"));
  return signature;
}

const Argument* Signature::find(std::string_view argument) const {
  const auto found = std::ranges::find(arguments, argument, &Argument::name);
  return found == arguments.end() ? nullptr : &*found;
}

std::string Signature::full_name() const {
  const std::string& overload = handle.schema().overload_name();
  return name + "." + (overload.empty() ? "default" : overload);
}

std::string Signature::usage() const {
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

bool exists(std::string_view name) { return catalog().contains(without_overload(name)); }

Signatures find(std::string_view name) {
  const std::string_view family = without_overload(name);
  const auto found = catalog().find(family);
  if (found == catalog().end()) fail_unknown("operator", family, callable_names());
  if (const Refusal* refusal = refusal_of(family)) fail(family, " is refused: ", refusal->reason);
  if (found->second.empty()) fail(family, " takes or gives a type that q has no value for");
  Signatures signatures;
  std::vector<std::string> others;
  for (const Signature& signature : std::views::values(found->second)) {
    if (name == family || name == signature.full_name()) {
      signatures.push_back(&signature);
    } else {
      others.push_back(signature.full_name());
    }
  }
  if (signatures.empty()) {
    fail("there is no overload `", name.substr(0, 100), " that q can call; there are ",
         joined(others, ", "));
  }
  return signatures;
}

std::vector<std::string> callable_names() {
  std::vector<std::string> names;
  for (const auto& [name, overloads] : catalog()) {
    if (!overloads.empty()) names.push_back(name);
  }
  return names;
}

}  // namespace kiln::ops::aten
