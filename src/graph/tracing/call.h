// One call of an ATen operator that has been traced, as the rule for that operator sees it.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

#include "graph/builder.h"

namespace kiln::graph {

// An argument that depends on the network's input, with its addresses when the call began.
struct TracedOperand {
  Tensor tensor, addresses;
  int64_t version;
};
using TracedOperands = std::vector<TracedOperand>;

// Arguments are looked up by their names in the schema. One of an unexpected form is Unsupported.
struct Call {
  // False if this overload has no such argument, or it is null.
  bool has(std::string_view name) const;
  const c10::IValue& operator[](std::string_view name) const;

  double number(std::string_view name) const { return (*this)[name].toScalar().toDouble(); }
  double number(std::string_view name, double usual) const {
    return has(name) ? number(name) : usual;
  }
  bool flag(std::string_view name) const { return has(name) && (*this)[name].toBool(); }
  // A list of `count` integers, to which a single integer expands. An empty list gives `usual`.
  Sizes each(std::string_view name, int64_t count, const Sizes& usual = {}) const;
  // The dimensions of the argument `self` that the argument `dim` lists, or else all of them.
  Sizes dimensions() const;

  bool is_traced(const Tensor& tensor) const;
  // An argument that must not depend on the network's input. Undefined if the argument is None.
  Tensor fixed(std::string_view name) const {
    return has(name) ? fixed((*this)[name].toTensor()) : Tensor();
  }
  Tensor fixed(const Tensor& tensor) const;
  // A tensor or a number, as floats.
  Term term(std::string_view name) const;
  Term term(const Tensor& tensor) const;
  // A tensor without conversion to floats: integers stay indices.
  Term unconverted(const Tensor& tensor) const;

  // Runs the operator on other arguments, and returns its results.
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
// The defined tensors among the values.
Tensors tensors_in(c10::ArrayRef<c10::IValue> values);
Tensors run_operator(const c10::OperatorHandle& op, std::vector<c10::IValue> arguments);

// A rule returns its operator's leading results, in any shape with the right number of elements.
using Terms = std::vector<Term>;

struct Rule {
  // The types that the first result may have. With any other, the operator is left to libtorch.
  enum Gives { numbers = 1, booleans = 2, indices = 4, anything = 7 };

  std::function<Terms(const Call&)> lower;
  int gives = numbers;
};

// Keyed by the operator's name, such as "add", which covers the in-place "add_" too.
using Rules = std::unordered_map<std::string, Rule>;

void add_elementwise_rules(Rules& rules);
void add_moving_rules(Rules& rules);
void add_product_rules(Rules& rules);
void add_reduction_rules(Rules& rules);
void add_window_rules(Rules& rules);

// Softmax along one dimension, in which a row of nothing but minus infinity gives zeros.
Term safe_softmax(const Term& x, int64_t dimension);

}  // namespace kiln::graph
