#include "ops/caller.h"

#include <ATen/ScalarOps.h>
#include <ATen/core/LegacyTypeDispatch.h>

#include "args/reader.h"
#include "ops/guards.h"
#include "ops/naming.h"
#include "ops/null_promotion.h"
#include "ops/operand.h"
#include "tensor/codecs.h"
#include "tensor/convert.h"
#include "tensor/dimension_names.h"
#include "tensor/integer_nulls.h"
#include "tensor/linked.h"

namespace kiln::ops {
namespace {

using Operands = c10::SmallVector<Operand, 6>;

bool fits(const Parameter& parameter, const Operand& operand, args::Objects& objects) {
  const k::View value = operand.view;
  if (operand.object.has_value()) return parameter.kind == Kind::tensor && operand.tensor();
  if (value.is_null()) return false;
  if (parameter.floats_only && (value.integer() || !value.number())) return false;
  switch (parameter.kind) {
    case Kind::tensor:  // a required one is judged when it is converted, for a precise message
      return !parameter.has_default || (value.is_list() && !value.is_empty_list());
    case Kind::scalar:
      return args::Codec<at::Scalar>::read(value, objects).has_value();
    case Kind::integer:
      return value.integer() && (parameter.has_default || !args::is_absent(value));
    case Kind::number:
      return value.number().has_value();
    case Kind::flag:
      return value.boolean().has_value();
    case Kind::integers:
      return value.integers().has_value();
    case Kind::dtype:
    case Kind::word:
      return value.type() == -k::type::symbol;
    default:
      return false;
  }
}

// The indices that the value stands for, if the parameter is a dimension and is given names.
std::optional<c10::IValue> dimensions_by_name(const Parameter& parameter, k::View value,
                                              const Operands& operands) {
  if (!parameter.is_dimension) return std::nullopt;
  const Tensor* owner = operands[parameter.name == "dimsy" ? 1 : 0].tensor();
  const auto indices = owner ? tensor::dimension_indices(*owner, value) : std::nullopt;
  if (!indices) return std::nullopt;
  if (parameter.kind == Kind::integers) return *indices;
  return value.is_atom() ? std::optional<c10::IValue>(indices->front()) : std::nullopt;
}

// Which operand each parameter takes, or how far the attempt got.
struct Match {
  c10::SmallVector<const Operand*, 8> taken;
  size_t used = 0;
  const Parameter* unmet = nullptr;
};

Match match(const Overload& overload, const Operands& operands, args::Objects& objects) {
  Match result;
  for (const Parameter& parameter : overload.parameters) {
    if (result.used < operands.size() &&
        (fits(parameter, operands[result.used], objects) ||
         dimensions_by_name(parameter, operands[result.used].view, operands))) {
      result.taken.push_back(&operands[result.used++]);
    } else if (parameter.has_default) {
      result.taken.push_back(nullptr);
    } else {
      result.unmet = &parameter;
      break;
    }
  }
  return result;
}

// Plain functions take less than `.kiln.aten` does: no strings for symbols, for one.
const char* expected_by(const Parameter& parameter) {
  if (parameter.floats_only) return "a float";
  if (parameter.kind == Kind::tensor) return "a tensor or an array";
  if (parameter.kind == Kind::integers) return "one or more longs";
  return parameter.kind == Kind::word ? "a symbol" : parameter.expected();
}

[[noreturn]] void fail_match(const Match& closest, const Operands& operands,
                             args::Objects& objects) {
  if (closest.unmet && closest.used == operands.size()) {
    throw UsageError(text(closest.unmet->name, " is missing"));
  }
  const k::View culprit = operands[closest.used].view;
  if (!closest.unmet) args::fail_unexpected(closest.used, culprit, objects);
  args::fail_mismatch(closest.unmet->name, expected_by(*closest.unmet), culprit, objects);
}

// Whether the value is a null that stands for the default or, without one, for None.
bool is_left_out(const Parameter& parameter, k::View value) {
  const bool null_is_data =
      parameter.kind == Kind::tensor ||
      (parameter.kind == Kind::scalar && !parameter.nullable && !parameter.floats_only);
  return !null_is_data && (parameter.has_default || parameter.nullable) && args::is_absent(value);
}

// Checks the handles among the tensor arguments. The device is empty if there are none.
ArrayConversion array_conversion(const Overload& overload, const Match& matched) {
  ArrayConversion conversion;
  for (size_t i = 0; i < matched.taken.size(); ++i) {
    const Operand* operand = matched.taken[i];
    const Parameter& parameter = overload.parameters[i];
    if (!operand || parameter.kind != Kind::tensor) continue;
    conversion.wraps_atoms |= overload.schema.pointwise && !operand->view.is_atom();
    if (const Tensor* shared = operand->tensor()) {
      if (!shared->defined()) fail(parameter.name, " is an undefined tensor");
      check_operand_fits(*shared, parameter.name);
      if (!conversion.device) conversion.device = shared->device();
    }
  }
  return conversion;
}

// Puts the first two members of a vector, or the items of a q pair, in its place.
void spread_pair(Operands& operands, size_t position, args::Objects& objects) {
  if (position >= operands.size()) return;
  const Operand pair = operands[position];
  Operands members;
  if (const auto* vector = std::any_cast<Tensors>(&pair.object)) {
    if (vector->size() < 2) fail("the vector must hold two tensors, got ", vector->size());
    members = {{pair.view, (*vector)[0]}, {pair.view, (*vector)[1]}};
  } else if (pair.view.is_general_list() && pair.view.count() == 2 &&
             !tensor::is_array(pair.view)) {
    for (const k::View item : {pair.view.child(0), pair.view.child(1)})
      members.push_back({item, objects.resolve(item)});
  } else {
    return;
  }
  operands[position] = members[1];
  operands.insert(operands.begin() + position, members[0]);
}

// Whether f x is to be read as one array, and not as a list of arguments.
bool is_one_operand(k::View argument, const Op& op, const std::vector<Overload>& overloads) {
  if (!argument.is_list() || argument.is_boxed_long()) return true;
  const auto takes_one = [](const Overload& overload) { return overload.required <= 1; };
  if (std::ranges::none_of(overloads, takes_one)) return false;
  return argument.is_simple_list() || (!op.takes_flat_input && tensor::is_array(argument));
}

}  // namespace

Tensors BoundCall::run() {
  const std::string_view operation = overload_->kernel ? op_->name : overload_->schema.name;
  const tensor::Names names =
      result_names(operation, overload_->schema.pointwise, stack_, [&](size_t slot) {
        const auto& all = overload_->parameters;
        const auto found = std::ranges::find(all, slot, &Parameter::slot);
        return found == all.end() ? std::string_view() : std::string_view(found->name);
      });
  if (in_place) tensor::check_receives(stack_[0].toTensor(), names);
  const auto is_data = [&](size_t slot) {
    const auto& all = overload_->parameters;
    const auto found = std::ranges::find(all, slot, &Parameter::slot);
    return found != all.end() && found->name != "index" &&
           (found->kind == Kind::tensor || found->kind == Kind::scalar);
  };
  const bool overwrites = overload_->in_place && operator_ == &*overload_->in_place;
  Tensors results = compute_keeping_nulls(stack_, overwrites, is_data, [&] { return compute(); });
  for (size_t i = 0; i < results.size() && !names.empty(); ++i) {
    // An operand that comes back as it is may be in use elsewhere, and has these names already.
    if (tensor::names_of(results[i]) != names) tensor::with_names(results[i], names);
  }
  return results;
}

Tensors BoundCall::compute() {
  overload_->guards.run(stack_);
  if (op_->prepare) op_->prepare(stack_);
  if (!operator_) return overload_->kernel->run(stack_);
  operator_->callBoxed(stack_);
  Tensors results;
  for (c10::IValue& result : stack_) {
    if (result.isTensor()) {
      results.push_back(std::move(result).toTensor());
    } else {
      results.push_back(at::scalar_to_tensor(result.toScalar()));
      has_handle = false;
    }
  }
  return results;
}

const std::vector<Overload>& Caller::overloads() const {
  std::call_once(resolved_, [this] { overloads_ = {op_.forms.begin(), op_.forms.end()}; });
  return overloads_;
}

Tensor Caller::call_directly(std::span<const Tensor> operands) const {
  const Overload& overload = overloads().front();
  if (!overload.direct || op_.prepare || operands.size() != overload.required) return {};
  bool records_gradients = false;
  for (const Tensor& operand : operands) {
    if (operand.is_sparse() || !operand.is_contiguous()) return {};
    if (!tensor::names_of(operand).empty()) return {};
    if (operand.sizes() != operands.front().sizes()) return {};
    records_gradients |= operand.requires_grad();
  }
  std::optional<at::AutoDispatchBelowADInplaceOrView> skip_autograd;
  if (!records_gradients) skip_autograd.emplace();
  Tensor result = overload.direct(operands);
  if (std::ranges::none_of(operands, tensor::has_integer_type_with_nulls)) return result;
  Tensors promoted(operands.begin(), operands.end());
  return tensor::promote_if_null(promoted, result) ? overload.direct(promoted) : result;
}

BoundCall Caller::bind(k::View argument, args::Objects& objects) const {
  constexpr int64_t most_arguments = 16;
  const bool bare = is_one_operand(argument, op_, overloads());
  if (!bare && argument.count() > most_arguments) {
    throw UsageError(text("expected a list of arguments, got ", k::describe(argument)));
  }
  const k::Items items = bare ? k::Items::single(argument) : k::Items(argument);
  Operands operands;
  for (const k::View item : items) operands.push_back({item, objects.resolve(item)});
  if (op_.pair_position) spread_pair(operands, *op_.pair_position, objects);

  std::optional<Match> closest;
  for (const Overload& overload : overloads()) {
    if (overload.form.bare && !bare) continue;
    Match matched = match(overload, operands, objects);
    BoundCall call;
    if (!matched.unmet && matched.used + 1 == operands.size()) {
      const Operand& last = operands.back();
      call.in_place = overload.in_place && last.view.is_nothing();
      if (op_.output != Output::no && last.object.has_value()) call.output = last.view;
      if (call.in_place || call.output) ++matched.used;
    }
    if (matched.unmet || matched.used < operands.size()) {
      if (!closest || matched.used >= closest->used) closest = std::move(matched);
      continue;
    }

    const ArrayConversion conversion = array_conversion(overload, matched);
    const auto& chosen = call.in_place ? overload.in_place : overload.schema.handle;
    if (chosen) call.operator_ = &*chosen;
    call.has_handle = conversion.device && !call.in_place;
    call.in_place = call.in_place && operands.front().tensor();
    // Some operators would write through an expanded tensor, and so to other items too.
    if (const Tensor* target = operands.front().tensor(); call.in_place && !target->is_sparse()) {
      tensor::check_writable(*target);
    }
    call.op_ = &op_;
    call.overload_ = &overload;
    call.stack_ = overload.schema.defaults;
    for (size_t i = 0; i < matched.taken.size(); ++i) {
      const Parameter& parameter = overload.parameters[i];
      const Operand* operand = matched.taken[i];
      if (!operand) continue;
      if (auto indices = dimensions_by_name(parameter, operand->view, operands)) {
        call.stack_[parameter.slot] = std::move(*indices);
      } else if (!is_left_out(parameter, operand->view)) {
        call.stack_[parameter.slot] = read_argument(parameter, *operand, conversion, objects);
      }
    }
    return call;
  }
  fail_match(closest.value_or(Match()), operands, objects);
}

std::string Caller::usage() const {
  std::vector<std::string> forms;
  const auto add = [&](std::string form) {
    if (std::ranges::count(forms, form) == 0) forms.push_back(std::move(form));
  };
  for (const Overload& overload : overloads()) {
    if (overload.required == 1) add(overload.parameters.front().name);
    if (overload.form.bare) continue;
    const char* output = op_.output == Output::no                    ? ""
                         : overload.schema.result == Result::tensors ? ";vout?"
                                                                     : ";out?";
    if (overload.parameters.size() > 1 || *output) add(text("(", overload.usage(), output, ")"));
    if (overload.in_place) add(text("(", overload.usage(), ";::)"));
  }
  return joined(forms, " | ");
}

}  // namespace kiln::ops
