#include "ops/guards/registry.h"

#include <ATen/ScalarOps.h>

#include "base/error.h"
#include "ops/name_patterns.h"

namespace kiln::ops {
namespace {

// An operator's guards run in this order.
const GuardRows& registry() {
  static const GuardRows rows = [] {
    // An exported program's literal integers are checked as it loads, and its computed ones by the
    // node. That leaves atoms, which take the type of a tensor that is not known until it runs.
    GuardRows all = {
        {"*", guard_integers, from_aten},
        {"arange div divide floor_divide fmod remainder", guard_integers, from_export}};
    for (const auto topic :
         {elementwise_guards, linear_algebra_guards, value_guards, index_guards, size_guards}) {
      std::ranges::copy(topic(), std::back_inserter(all));
    }
    return all;
  }();
  return rows;
}

}  // namespace

Guards::Guards(Schema schema, Route route, std::vector<std::string> labels)
    : schema_(std::move(schema)), route_(route), labels_(std::move(labels)) {
  if (!schema_.handle) return;
  for (const GuardRow& row : registry()) {
    if ((row.routes & route) != 0 && is_among(schema_.name, row.operators))
      guards_.push_back(row.guard);
  }
  // A plain function widens an atom before it tests it as a divisor. The other routes first cut it
  // to the tensor's type, as PyTorch does.
  if (schema_.pointwise)
    guards_.insert(route == from_kiln ? guards_.begin() : guards_.end(), guard_pointwise);
}

void Guards::run(Stack& stack) const {
  for (const Guard guard : guards_) guard({schema_, stack, route_, labels_});
}

void Guards::check_integers(Stack& stack) const {
  guard_integers({schema_, stack, route_, labels_});
}

bool Guards::are_only_pointwise() const { return guards_ == std::vector<Guard>{guard_pointwise}; }

const c10::IValue& GuardedCall::operator[](std::string_view name) const {
  static const c10::IValue none;
  const Argument* argument = schema.find(name);
  return argument && !argument->is_output ? stack[argument->slot] : none;
}

void GuardedCall::set(std::string_view name, c10::IValue value) const {
  if (const Argument* argument = schema.find(name)) stack[argument->slot] = std::move(value);
}

Tensor GuardedCall::tensor(std::string_view name) const {
  const c10::IValue& value = (*this)[name];
  if (value.isScalar()) return at::native::wrapped_scalar_tensor(value.toScalar());
  return value.isTensor() ? value.toTensor() : Tensor();
}

Longs GuardedCall::integers(std::string_view name) const {
  return (*this)[name].isIntList() ? (*this)[name].toIntVector() : Longs();
}

std::string_view GuardedCall::label(std::string_view name) const {
  const Argument* argument = schema.find(name);
  const bool has_label =
      argument && argument->slot < labels.size() && !labels[argument->slot].empty();
  return has_label ? labels[argument->slot] : name;
}

void check_within(const GuardedCall& call, const char* name, double least, double most) {
  const Tensor values = call.tensor(name);
  if (!values.defined()) return;
  const Tensor wide = values.detach().to(at::kDouble);
  if (all_true((wide >= least) & (wide <= most))) return;
  fail(call.label(name), " must hold numbers from ", static_cast<int64_t>(least), " to ",
       static_cast<int64_t>(most));
}

}  // namespace kiln::ops
