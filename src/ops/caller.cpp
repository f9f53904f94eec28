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
  if (operand.object.has_value()) return parameter.type == Type::tensor && operand.tensor();
  if (value.is_null()) return false;
  if (parameter.floats_only && (value.integer() || !value.number())) return false;
  switch (parameter.type) {
    case Type::tensor:  // a required one is judged when it is converted, for a precise message
      return !parameter.has_default || (value.is_list() && !value.is_empty_list());
    case Type::scalar:
      return args::Codec<at::Scalar>::read(value, objects).has_value();
    case Type::integer:
      return value.integer() && (parameter.has_default || !args::is_absent(value));
    case Type::number:
      return value.number().has_value();
    case Type::flag:
      return value.boolean().has_value();
    case Type::integers:
      return value.integers().has_value();
    case Type::dtype:
    case Type::word:
      return value.type() == -k::type::symbol;
  }
  return false;
}

// The indices that the value stands for, if the parameter is a dimension and is given names.
std::optional<c10::IValue> dimensions_by_name(const Parameter& parameter, k::View value,
                                              const Operands& operands) {
  if (!parameter.is_dimension) return std::nullopt;
  const Tensor* owner = operands[parameter.name == "dimsy" ? 1 : 0].tensor();
  const auto indices = owner ? tensor::dimension_indices(*owner, value) : std::nullopt;
  if (!indices) return std::nullopt;
  if (parameter.type == Type::integers) return *indices;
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

[[noreturn]] void fail_match(const Match& closest, const Operands& operands,
                             args::Objects& objects) {
  if (closest.unmet && closest.used == operands.size()) {
    throw UsageError(text(closest.unmet->name, " is missing"));
  }
  const k::View culprit = operands[closest.used].view;
  if (!closest.unmet) args::fail_unexpected(closest.used, culprit, objects);
  args::fail_mismatch(closest.unmet->name, closest.unmet->expected(), culprit, objects);
}

// Empty for a null, which leaves the default in place.
std::optional<c10::IValue> option_value(const Parameter& parameter, k::View value,
                                        args::Objects& objects) {
  const bool null_is_data =
      parameter.type == Type::scalar && !parameter.nullable && !parameter.floats_only;
  if (args::is_absent(value) && !null_is_data) {
    if (parameter.has_default) return std::nullopt;
    if (parameter.nullable) return c10::IValue();
  }
  switch (parameter.type) {
    case Type::scalar:
      return args::read<at::Scalar>(value, parameter.name, objects);
    case Type::integer:
      return args::read<int64_t>(value, parameter.name, objects);
    case Type::number:
      return args::read<double>(value, parameter.name, objects);
    case Type::flag:
      return args::read<bool>(value, parameter.name, objects);
    case Type::dtype:
      return args::read<at::ScalarType>(value, parameter.name, objects);
    case Type::word:
      return args::read<std::string>(value, parameter.name, objects);
    default:
      auto items = args::read<std::vector<int64_t>>(value, parameter.name, objects);
      if (value.is_atom()) items.resize(parameter.repeat, items.front());
      return items;
  }
}

// What the data arguments have in common.
struct Company {
  std::optional<at::Device> device;  // of the first handle
  bool has_handle = false;
  bool all_atoms = true;
};

Company company_of(const Overload& overload, const Match& matched) {
  Company company;
  for (size_t i = 0; i < matched.taken.size(); ++i) {
    const Operand* operand = matched.taken[i];
    const Parameter& parameter = overload.parameters[i];
    if (!operand || parameter.type != Type::tensor) continue;
    company.all_atoms &= operand->view.is_atom();
    if (const Tensor* shared = operand->tensor()) {
      if (!shared->defined()) fail(parameter.name, " is an undefined tensor");
      check_operand_fits(*shared, parameter.name);
      company.has_handle = true;
      if (!company.device) company.device = shared->device();
    }
  }
  return company;
}

Tensor data_value(const Overload& overload, const Parameter& parameter, const Operand& operand,
                  const Company& company, args::Objects& objects) {
  if (const Tensor* shared = operand.tensor()) return *shared;
  return array_operand(operand.view, parameter.name, overload.pointwise && !company.all_atoms,
                       company.device, objects);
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
  std::string_view operation = op_->name;
  if (overload_->handle) operation = std::string_view(overload_->handle->schema().name()).substr(6);
  const tensor::Names names =
      result_names(operation, overload_->pointwise, stack_, [&](size_t slot) {
        const auto& all = overload_->parameters;
        const auto found = std::ranges::find(all, slot, &Parameter::slot);
        return found == all.end() ? std::string_view() : std::string_view(found->name);
      });
  if (in_place) tensor::check_receives(stack_[0].toTensor(), names);
  const auto is_data = [&](size_t slot) {
    const auto& all = overload_->parameters;
    const auto found = std::ranges::find(all, slot, &Parameter::slot);
    return found != all.end() && found->name != "index" &&
           (found->type == Type::tensor || found->type == Type::scalar);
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
  if (overload_->pointwise) prepare_elementwise(stack_);
  if (op_->guard) op_->guard(stack_);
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
  if (!overload.direct || op_.guard || operands.size() != overload.required) return {};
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

    const Company company = company_of(overload, matched);
    const auto& chosen = call.in_place ? overload.in_place : overload.handle;
    if (chosen) call.operator_ = &*chosen;
    call.has_handle = company.has_handle && !call.in_place;
    call.in_place = call.in_place && operands.front().tensor();
    // Some operators would write through an expanded tensor, and so to other items too.
    if (const Tensor* target = operands.front().tensor(); call.in_place && !target->is_sparse()) {
      tensor::check_writable(*target);
    }
    call.op_ = &op_;
    call.overload_ = &overload;
    call.stack_ = overload.defaults;
    for (size_t i = 0; i < matched.taken.size(); ++i) {
      const Parameter& parameter = overload.parameters[i];
      const Operand* operand = matched.taken[i];
      if (!operand) continue;
      if (parameter.type == Type::tensor) {
        call.stack_[parameter.slot] = data_value(overload, parameter, *operand, company, objects);
      } else if (auto indices = dimensions_by_name(parameter, operand->view, operands)) {
        call.stack_[parameter.slot] = std::move(*indices);
      } else if (auto value = option_value(parameter, operand->view, objects)) {
        call.stack_[parameter.slot] = std::move(*value);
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
    const char* output = op_.output == Output::no   ? ""
                         : overload.several_results ? ";vout?"
                                                    : ";out?";
    if (overload.parameters.size() > 1 || *output) add(text("(", overload.usage(), output, ")"));
    if (overload.in_place) add(text("(", overload.usage(), ";::)"));
  }
  return joined(forms, " | ");
}

}  // namespace kiln::ops
