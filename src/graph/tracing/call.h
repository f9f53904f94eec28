// One call of an ATen operator that has been traced, as the rule for that operator sees it.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

#include "graph/builder.h"

namespace kiln::graph {

// The arguments that depend on the input, with the addresses that they had when the call began.
struct TracedOperand {
  Tensor tensor, places;
  int64_t version;
};
using TracedOperands = std::vector<TracedOperand>;

// Arguments go by their names in the schema. Whatever is not as asked for is Unsupported.
struct Call {
  // False if this overload has no such argument, or it is null.
  bool has(std::string_view name) const;
  const c10::IValue& operator[](std::string_view name) const;

  double number(std::string_view name) const { return (*this)[name].toScalar().toDouble(); }
  double number(std::string_view name, double usual) const {
    return has(name) ? number(name) : usual;
  }
  bool flag(std::string_view name) const { return has(name) && (*this)[name].toBool(); }
  // A list of integers, of which one may stand for all. An empty one gives `usual`.
  Sizes each(std::string_view name, int64_t count, const Sizes& usual = {}) const;
  // The dimensions of `self` that `dim` names, or else all.
  Sizes dimensions() const;

  bool is_traced(const Tensor& tensor) const;
  // A tensor that does not depend on the input. Undefined if the argument is null.
  Tensor fixed(std::string_view name) const {
    return has(name) ? fixed((*this)[name].toTensor()) : Tensor();
  }
  Tensor fixed(const Tensor& tensor) const;
  // A tensor or a number, as floats.
  Term term(std::string_view name) const;
  Term term(const Tensor& tensor) const;
  // A tensor as a graph holds its type: as indices if it has integers.
  Term unconverted(const Tensor& tensor) const;

  // The operator's results for other arguments.
  Tensors run(std::vector<c10::IValue> other_arguments) const;

  Builder& builder;
  const c10::OperatorHandle& op;
  const std::vector<c10::IValue>& arguments;
  const TracedOperands& traced;
  const Tensors& results;
};

// The same value, with each tensor in it replaced.
c10::IValue with_tensors(const c10::IValue& value,
                         c10::function_ref<Tensor(const Tensor&)> replace);
// Those that are defined.
Tensors tensors_in(c10::ArrayRef<c10::IValue> values);
Tensors run_operator(const c10::OperatorHandle& op, std::vector<c10::IValue> arguments);

// A rule gives the first results of its operator, in any sizes that have the same count.
using Terms = std::vector<Term>;

struct Rule {
  // The types that the first result may have. With any other, the operator is left to libtorch.
  enum Gives { numbers = 1, booleans = 2, indices = 4, anything = 7 };

  std::function<Terms(const Call&)> lower;
  int gives = numbers;
};

// By the operator's name, which also serves its form that works in place.
using Rules = std::unordered_map<std::string, Rule>;

void add_elementwise_rules(Rules& rules);
void add_moving_rules(Rules& rules);
void add_product_rules(Rules& rules);
void add_reduction_rules(Rules& rules);
void add_window_rules(Rules& rules);

// Softmax along one dimension, in which a row of nothing but minus infinity gives zeros.
Term safe_softmax(const Term& x, int64_t dimension);

}  // namespace kiln::graph
