#include "ops/aten/invocation.h"

#include "ops/aten/choice.h"
#include "ops/aten/hazards.h"
#include "ops/aten/refusals.h"
#include "ops/guards.h"
#include "ops/naming.h"
#include "ops/null_promotion.h"
#include "tensor/dimension_names.h"
#include "tensor/dtype.h"
#include "tensor/linked.h"
#include "tensor/memory.h"

namespace kiln::ops::aten {
namespace {

// Notes the handles among the arguments.
Company survey(const Choice& choice, Invocation& invocation, args::Objects& objects) {
  bool all_atoms = true;
  for (size_t i = 0; i < choice.operands.size(); ++i) {
    const Argument& argument = choice.signature->arguments[i];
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
  Company company{.wraps_atoms = choice.signature->pointwise && !all_atoms};
  if (invocation.has_handle) company.device = invocation.shared.front().device();
  return company;
}

bool is_shared(const Tensor& tensor, const Invocation& invocation) {
  return std::ranges::any_of(invocation.shared,
                             [&](const Tensor& shared) { return shared.is_same(tensor); });
}

// As the rest of Kiln expects a tensor to be.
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

tensor::Names names_after(const Signature& signature, const Stack& stack) {
  std::string_view name = signature.name;
  if (name.ends_with('_')) name.remove_suffix(1);
  return result_names(name, signature.pointwise, stack, [&](size_t slot) -> std::string_view {
    return signature.handle.schema().arguments()[slot].name();
  });
}

// Whether an argument's values go into the result. Some operators take only its bits or its shape.
bool is_computed_with(const Signature& signature, size_t slot) {
  const auto found = std::ranges::find(signature.arguments, slot, &Argument::slot);
  if (found == signature.arguments.end() || is_among(found->name, "index indices") ||
      is_among(signature.name, "view view_copy *_like new_* result_type")) {
    return false;
  }
  return found->kind == Kind::tensor || found->kind == Kind::tensors || found->kind == Kind::scalar;
}

Tensors call_guarded(Invocation& invocation) {
  const Signature& signature = *invocation.signature;
  Stack& stack = invocation.stack;
  guard(signature, stack);
  // Given several outputs, libtorch 2.11 reads them after it has dropped them from the stack.
  Tensors outputs;
  for (const Output& output : invocation.outputs) {
    stack.emplace_back(outputs.emplace_back(at::empty({0}, output.tensor.options())));
  }
  signature.handle.callBoxed(stack);

  if (signature.result == Result::first_argument) return {};
  if (signature.result == Result::dtype) return {at::empty({0}, stack[0].toScalarType())};
  if (signature.result == Result::atom) return {at::scalar_to_tensor(stack[0].toScalar())};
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
  const Signatures signatures = find(args::read<std::string>(items[0], "name", objects));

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

  const Choice choice = choose(signatures, positional, keywords, objects);
  Invocation invocation{.signature = choice.signature, .stack = choice.signature->defaults};
  const Company company = survey(choice, invocation, objects);
  for (size_t i = 0; i < choice.operands.size(); ++i) {
    const Argument& argument = choice.signature->arguments[i];
    const Operand* operand = choice.operands[i];
    if (!operand || is_omitted(argument, operand->view)) continue;
    c10::IValue value = convert(argument, *operand, company, objects);
    // Names count from the end, where a new dimension would come after the one named.
    if (argument.name == "dim" && operand->view.symbol() &&
        is_among(choice.signature->name, "unsqueeze unsqueeze_ unsqueeze_copy stack")) {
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
  const Signature& signature = *invocation.signature;
  Stack& stack = invocation.stack;
  const tensor::Names names = names_after(signature, stack);
  const bool in_place = signature.result == Result::first_argument;
  const Tensor target = in_place ? stack[0].toTensor() : Tensor();
  const bool reshapes = signature.handle.hasTag(at::Tag::inplace_view);
  if (target.defined() && !reshapes) tensor::check_receives(target, names);

  Tensors results = compute_keeping_nulls(
      stack, in_place, [&](size_t slot) { return is_computed_with(signature, slot); },
      [&] { return call_guarded(invocation); });

  if (target.defined() && (reshapes || !names.empty())) tensor::with_names(target, names);
  if (target.defined()) return is_shared(target, invocation) ? Tensors() : Tensors{target};
  if (signature.result == Result::dtype || signature.result == Result::atom) return results;
  for (Tensor& result : results) {
    result = checked_result(result, invocation);
    if (!names.empty()) tensor::with_names(result, names);
  }
  return results;
}

}  // namespace kiln::ops::aten
