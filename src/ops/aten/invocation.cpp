#include "ops/aten/invocation.h"

#include <unordered_map>

#include "ops/aten/choice.h"
#include "ops/guards.h"
#include "ops/name_patterns.h"
#include "ops/naming.h"
#include "ops/null_promotion.h"
#include "tensor/convert.h"
#include "tensor/dimension_names.h"
#include "tensor/dtype.h"
#include "tensor/linked.h"
#include "tensor/memory.h"

namespace kiln::ops::aten {
namespace {

// Notes the handles among the arguments.
ArrayConversion collect_handles(const Choice& choice, Invocation& invocation,
                                args::Objects& objects) {
  bool all_atoms = true;
  for (size_t i = 0; i < choice.operands.size(); ++i) {
    const Argument& argument = choice.schema->arguments[i];
    const Operand* operand = choice.operands[i];
    if (!operand || is_omitted(argument, operand->view)) continue;
    if (argument.kind == Kind::tensor && !argument.is_output) all_atoms &= operand->view.is_atom();
    for (Tensor& shared : handles_in(argument, *operand, objects)) {
      if (!shared.defined()) fail(argument.name, " is or holds an undefined tensor");
      check_operand_fits(shared, argument.name);
      if (argument.is_written) tensor::check_not_linked(shared);
      invocation.changes_handle |= argument.is_written;
      invocation.shared.push_back(std::move(shared));
    }
  }
  invocation.has_handle = !invocation.shared.empty();
  ArrayConversion conversion{.wraps_atoms = choice.schema->pointwise && !all_atoms};
  if (invocation.has_handle) conversion.device = invocation.shared.front().device();
  return conversion;
}

bool is_shared(const Tensor& tensor, const Invocation& invocation) {
  return std::ranges::any_of(invocation.shared,
                             [&](const Tensor& shared) { return shared.is_same(tensor); });
}

// Refuses a kind of tensor that Kiln cannot hold, and resolves lazy conjugation and negation.
Tensor checked_result(const Tensor& result, const Invocation& invocation) {
  if (!result.defined()) return result;
  if (result.is_nested() || result.is_meta() ||
      (result.layout() != at::kStrided && !result.is_sparse())) {
    fail("the result is a kind of tensor that Kiln cannot hold");
  }
  tensor::dtype_of(result.scalar_type());
  tensor::check_sizes(result.sizes());
  // A second handle on an argument itself would follow its later changes of shape and device.
  if (result.use_count() > 1 && is_shared(result, invocation)) {
    return result.is_sparse() ? result.clone() : result.alias();
  }
  return result.resolve_conj().resolve_neg();
}

tensor::Names names_after(const Schema& schema, const Stack& stack) {
  std::string_view name = schema.name;
  if (name.ends_with('_')) name.remove_suffix(1);
  return result_names(name, schema.pointwise, stack, [&](size_t slot) -> std::string_view {
    return schema.aten_operator().schema().arguments()[slot].name();
  });
}

// Whether an argument's values go into the result. Some operators take only its bits or its shape.
bool is_data_argument(const Schema& schema, size_t slot) {
  const auto found = std::ranges::find(schema.arguments, slot, &Argument::slot);
  if (found == schema.arguments.end() || is_among(found->name, "index indices") ||
      is_among(schema.name, "view view_copy *_like new_* result_type")) {
    return false;
  }
  return found->kind == Kind::tensor || found->kind == Kind::tensors || found->kind == Kind::scalar;
}

// Most of the catalog is never called, so guards are looked up on an operator's first call.
const Guards& guards_of(const Schema& schema) {
  thread_local std::unordered_map<const Schema*, Guards> known;
  return known.try_emplace(&schema, schema, from_aten).first->second;
}

Tensors call_guarded(Invocation& invocation) {
  const Schema& schema = *invocation.schema;
  Stack& stack = invocation.stack;
  guards_of(schema).run(stack);
  // Given several outputs, libtorch 2.11 reads them after it has dropped them from the stack.
  Tensors outputs;
  for (const Output& output : invocation.outputs) {
    stack.emplace_back(outputs.emplace_back(at::empty({0}, output.tensor.options())));
  }
  schema.aten_operator().callBoxed(stack);

  if (schema.result == Result::first_argument) return {};
  if (schema.result == Result::dtype) return {at::empty({0}, stack[0].toScalarType())};
  if (schema.result == Result::atom) return {at::scalar_to_tensor(stack[0].toScalar())};
  Tensors results;
  for (const c10::IValue& value : stack) {
    for (const c10::IValue& item : value.isList() ? value.toListRef() : c10::ArrayRef(value)) {
      results.push_back(item.toTensor());
    }
  }
  return results;
}

}  // namespace

Invocation bind(k::View call, args::Objects& objects) {
  constexpr int64_t most_items = 32;
  if (call.count() > most_items || call.is_table() || call.is_empty_list()) {
    throw UsageError(text("expected a name and arguments, got ", k::describe(call)));
  }
  const k::Items items(call);
  const Schemas schemas = find(args::read<std::string>(items[0], "name", objects));

  k::Views values = items.from(1);
  std::optional<k::Entries> entries;
  std::vector<Keyword> keywords;
  if (!values.empty() && values.back().is_dictionary()) {
    for (const auto& [name, value] : entries.emplace(values.back())) {
      keywords.push_back({name, {value, objects.resolve(value)}});
    }
    values = values.first(values.size() - 1);
  }
  std::vector<Operand> positional;
  positional.reserve(values.size());
  for (const k::View value : values) positional.push_back({value, objects.resolve(value)});

  const Choice choice = choose(schemas, positional, keywords, objects);
  Invocation invocation{.schema = choice.schema, .stack = choice.schema->defaults};
  const ArrayConversion conversion = collect_handles(choice, invocation, objects);
  for (size_t i = 0; i < choice.operands.size(); ++i) {
    const Argument& argument = choice.schema->arguments[i];
    const Operand* operand = choice.operands[i];
    if (!operand || is_omitted(argument, operand->view)) continue;
    c10::IValue value = read_argument(argument, *operand, conversion, objects);
    // Names count from the end, where a new dimension would come after the one named.
    if (argument.name == "dim" && operand->view.symbol() &&
        is_among(choice.schema->name, "unsqueeze unsqueeze_ unsqueeze_copy stack")) {
      value = value.toInt() - 1;
    }
    if (argument.is_output) {
      invocation.outputs.push_back({std::move(value).toTensor(), operand->tensor() != nullptr});
    } else {
      invocation.stack[argument.slot] = std::move(value);
    }
  }
  return invocation;
}

Tensors run(Invocation& invocation) {
  const Schema& schema = *invocation.schema;
  Stack& stack = invocation.stack;
  const tensor::Names names = names_after(schema, stack);
  const bool in_place = schema.result == Result::first_argument;
  const Tensor target = in_place ? stack[0].toTensor() : Tensor();
  const bool reshapes = schema.aten_operator().hasTag(at::Tag::inplace_view);
  if (target.defined() && !reshapes) tensor::check_receives(target, names);

  Tensors results = compute_keeping_nulls(
      stack, in_place, [&](size_t slot) { return is_data_argument(schema, slot); },
      [&] { return call_guarded(invocation); });

  if (target.defined() && (reshapes || !names.empty())) tensor::with_names(target, names);
  if (target.defined()) return is_shared(target, invocation) ? Tensors() : Tensors{target};
  if (schema.result == Result::dtype || schema.result == Result::atom) return results;
  for (Tensor& result : results) {
    result = checked_result(result, invocation);
    if (!names.empty()) tensor::with_names(result, names);
  }
  return results;
}

}  // namespace kiln::ops::aten
