// An update rule is one struct of options and one `declare`. The struct has `lr`, `slots` (what
// `state` holds, in the order reported) and one of:
//
//   update(parameter, gradient, state)     one step for one tensor
//   minimize(parameters, state, evaluate)  one step for all tensors, measuring the loss as it goes
//
// Both run with gradients off. `update` sees a complex tensor as pairs of reals, and a sparse
// gradient only if the struct has `takes_sparse`. With `globalnorm` set, it sees gradients divided
// by their global norm. `state` starts with every slot undefined.
//
// A rule for which ATen has a fused kernel (optim/fused.h) also has the members below, and `update`
// then gets only the tensors that the kernel cannot take:
//
//   start(parameter, state)   initialises the undefined slots that hold `elements`
//   fused(arguments)          calls the kernel
//   needs_plain_step(state)   optional: whether the first step must go through `update`
//   flush_subnormals(state)   optional: runs after a fused step on the CPU
#pragma once

#include "args/signature.h"
#include "tensor/aten.h"
#include "tensor/named_tensors.h"

namespace kiln::optim {

using args::option;

// One named entry of a parameter's state, such as `exp_avg`.
struct Slot {
  enum Holds {
    count,       // a long
    number,      // a float
    elements,    // a number for each element of the parameter
    flat,        // a number for each element of all the parameters
    flat_rows,   // a history of `flat` vectors
    row_values,  // a number for each row of that history
    scratch,     // nothing that a later step reads
  };

  const char* name;
  Holds holds = elements;
  // Whether the slot may still be undefined after a step.
  bool is_optional = false;
};

// Recomputes the gradients at the parameters' present values, and returns the loss.
using Evaluate = std::function<Tensor()>;

struct FusedArguments;

struct Rule {
  std::string name;
  std::string pytorch;
  args::Signature signature;
  std::vector<Slot> slots;
  double& (*learning_rate)(args::Options&) = nullptr;
  void (*update)(const args::Options&, const Tensor&, const Tensor&, NamedTensors&) = nullptr;
  void (*minimize)(const args::Options&, const Tensors&, NamedTensors&, const Evaluate&) = nullptr;
  bool (*normalizes)(const args::Options&) = nullptr;
  void (*start)(const args::Options&, const Tensor&, NamedTensors&) = nullptr;
  void (*fused)(const args::Options&, const FusedArguments&) = nullptr;
  bool (*needs_plain_step)(const args::Options&, const NamedTensors&) = nullptr;
  void (*flush_subnormals)(const args::Options&, const NamedTensors&) = nullptr;
  bool takes_sparse = false;
  std::string description;  // for an optimizer that PyTorch lacks

  NamedTensors fresh_state() const;
};

using Rules = std::vector<Rule>;

// Calls a member of the struct that `options` holds.
template <class Options, auto member, class Result, class... Arguments>
Result call_member(const args::Options& options, Arguments... arguments) {
  return (std::any_cast<const Options&>(options).*member)(arguments...);
}

// `lr` comes first in every rule, so `fields` leaves it out.
template <class Options>
Rule declare(std::string name, std::string pytorch, std::vector<args::Field> fields) {
  fields.insert(
      fields.begin(),
      option("lr", &Options::lr, "learning rate").at_least(0).below(HUGE_VAL).always_shown());
  Rule rule{std::move(name),
            std::move(pytorch),
            args::describe<Options>(std::move(fields)),
            {std::begin(Options::slots), std::end(Options::slots)}};
  rule.learning_rate = [](args::Options& options) -> double& {
    return std::any_cast<Options&>(options).lr;
  };
  if constexpr (requires { &Options::update; }) {
    rule.update = call_member<Options, &Options::update>;
  } else {
    rule.minimize = call_member<Options, &Options::minimize>;
  }
  if constexpr (requires { &Options::fused; }) {
    rule.start = call_member<Options, &Options::start>;
    rule.fused = call_member<Options, &Options::fused>;
  }
  if constexpr (requires { &Options::needs_plain_step; }) {
    rule.needs_plain_step = call_member<Options, &Options::needs_plain_step>;
  }
  if constexpr (requires { &Options::flush_subnormals; })
    rule.flush_subnormals = call_member<Options, &Options::flush_subnormals>;
  if constexpr (requires { &Options::globalnorm; }) {
    rule.normalizes = [](const args::Options& options) {
      return std::any_cast<const Options&>(options).globalnorm;
    };
  }
  rule.takes_sparse = requires { Options::takes_sparse; };
  return rule;
}

// Declares an option that is a finite number, at least 0.
template <class Options>
args::Field amount(const char* name, double Options::* member, const char* help) {
  return option(name, member, help).at_least(0).below(HUGE_VAL);
}

// Counts a step in the slot given, and returns the new count.
int64_t count_step(Tensor& slot);
// The slot, which is first filled with zeros like the parameter if it is undefined.
const Tensor& zeros_at_first(Tensor& slot, const Tensor& parameter);
// view_as_real of a complex tensor. Any other tensor is returned as it is.
Tensor as_reals(const Tensor& tensor);
// The same for a parameter's gradient, in the parameter's dtype and on its device.
Tensor real_gradient(const Tensor& parameter);

const Rules& all_rules();

void add_adagrad(Rules& rules);
void add_adam(Rules& rules);
void add_lamb(Rules& rules);
void add_lbfgs(Rules& rules);
void add_rmsprop(Rules& rules);
void add_sgd(Rules& rules);

}  // namespace kiln::optim
