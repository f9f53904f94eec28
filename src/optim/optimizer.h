// Parameters in groups, each group with its options and each parameter with its named state.
#pragma once

#include "optim/rule.h"
#include "optim/sources.h"

namespace kiln::optim {

struct Parameter {
  Tensor tensor;
  NamedTensors state;
};

struct Group {
  args::Options options;
  std::vector<Parameter> parameters;

  Tensors tensors() const;
};

class Optimizer {
 public:
  explicit Optimizer(const Rule& rule) : rule_(rule), defaults_(rule.signature.example()) {}

  const Rule& rule() const { return rule_; }
  // The options that a new group starts from: those that the first group was made with.
  const args::Options& defaults() const { return defaults_; }

  // Sets a group's options and appends to its parameters. An index one past the end adds a group.
  void edit_group(size_t index, args::Options options, const Tensors& parameters);
  Tensors parameters() const;
  // The module that holds everything the parameters came from. Null if there is none.
  nn::ModulePointer source() const { return sources.root(); }

  void drop_gradients();
  // Fails if a step would, and moves or casts the state to match parameters that were moved or
  // cast.
  void prepare();
  // Updates the parameters from the gradients that they have.
  void step();
  // A step with a closure, as in PyTorch: calls `evaluate` as often as the rule needs.
  void step(const Evaluate& evaluate);

  // Groups and parameters are only ever appended.
  std::vector<Group> groups;
  Sources sources;

 private:
  void prepare(Parameter& parameter) const;

  const Rule& rule_;
  args::Options defaults_;
};

using OptimizerPointer = std::shared_ptr<Optimizer>;

}  // namespace kiln::optim
