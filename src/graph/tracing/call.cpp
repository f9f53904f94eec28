#include "graph/tracing/call.h"

#include "graph/tracing/memory.h"

namespace kiln::graph {

bool Call::has(std::string_view name) const {
  const std::optional<int> position = op.schema().argumentIndexWithName(name);
  if (!position) return false;
  const c10::IValue& value = arguments[*position];
  return !value.isNone() && (!value.isTensor() || value.toTensor().defined());
}

const c10::IValue& Call::operator[](std::string_view name) const {
  const std::optional<int> position = op.schema().argumentIndexWithName(name);
  if (!position) throw Unsupported(text("has no argument ", name));
  return arguments[*position];
}

Sizes Call::each(std::string_view name, int64_t count, const Sizes& usual) const {
  const Sizes given = has(name) ? (*this)[name].toIntVector() : Sizes();
  if (given.empty()) return usual;
  return given.size() == 1 ? Sizes(count, given[0]) : given;
}

Sizes Call::dimensions() const {
  const Tensor& self = (*this)["self"].toTensor();
  Sizes listed;
  if (has("dim")) listed = (*this)["dim"].isInt() ? Sizes{(*this)["dim"].toInt()} : each("dim", 1);
  if (listed.empty() || self.dim() == 0) return other_dimensions(self);
  for (int64_t& dimension : listed) dimension = at::maybe_wrap_dim(dimension, self.dim());
  return listed;
}

bool Call::is_traced(const Tensor& tensor) const {
  return std::ranges::any_of(traced, [&](const auto& each) { return each.tensor.is_same(tensor); });
}

Tensor Call::fixed(const Tensor& tensor) const {
  if (is_traced(tensor)) throw Unsupported("has an argument that must not depend on the input");
  return tensor;
}

Term Call::unconverted(const Tensor& tensor) const {
  for (const TracedOperand& each : traced) {
    if (each.tensor.is_same(tensor)) return {&builder, each.addresses};
  }
  return builder.constant(tensor, holds_indices(tensor.scalar_type()));
}

Term Call::term(const Tensor& tensor) const {
  if (!is_traced(tensor)) return builder.constant(tensor);
  if (!holds_indices(tensor.scalar_type())) return unconverted(tensor);
  return builder.elementwise(runtime::Instruction::FromIndices(), {unconverted(tensor)});
}

Term Call::term(std::string_view name) const {
  const c10::IValue& value = (*this)[name];
  return value.isTensor() ? term(value.toTensor()) : builder.constant(number(name));
}

Tensors Call::run(std::vector<c10::IValue> other_arguments) const {
  return run_operator(op, std::move(other_arguments));
}

c10::IValue with_tensors(const c10::IValue& value,
                         c10::function_ref<Tensor(const Tensor&)> replace) {
  if (value.isTensor()) return value.toTensor().defined() ? replace(value.toTensor()) : value;
  if (!value.isList()) return value;
  c10::impl::GenericList list = value.toList().copy();
  for (size_t i = 0; i < list.size(); ++i) list.set(i, with_tensors(list.get(i), replace));
  return list;
}

Tensors tensors_in(c10::ArrayRef<c10::IValue> values) {
  Tensors tensors;
  for (const c10::IValue& value : values) {
    with_tensors(value, [&](const Tensor& tensor) { return tensors.emplace_back(tensor); });
  }
  return tensors;
}

Tensors run_operator(const c10::OperatorHandle& op, std::vector<c10::IValue> arguments) {
  op.callBoxed(&arguments);
  return tensors_in(arguments);
}

}  // namespace kiln::graph
