// The options of `train` and `test`.
#pragma once

#include "args/signature.h"

namespace kiln::train {

// How a step is taken: options of both `train` and `fit`.
struct StepOptions {
  std::optional<std::string> precision;
  std::optional<int64_t> accumulate;
  std::optional<bool> graph;

  // These options, with each unset one taken from `others`.
  StepOptions over(const StepOptions& others) const {
    return {precision ? precision : others.precision, accumulate ? accumulate : others.accumulate,
            graph ? graph : others.graph};
  }
};

// Declares the options of StepOptions for a struct that has members of the same names.
template <class Struct>
void add_step_fields(std::vector<args::Field>& fields) {
  using args::option;
  for (args::Field field :
       {option("precision", &Struct::precision, "what the training computes in; by default float")
            .one_of({"float", "tf32", "bfloat16", "half"}),
        option("accumulate", &Struct::accumulate, "batches to each step of the optimizer")
            .at_least(1)
            .at_most(1e9),
        option("graph", &Struct::graph, "capture the step as a CUDA graph, and replay it")}) {
    fields.push_back(std::move(field).shown_when_set());
  }
}

// The test options are a subset of the training options, so one struct serves both, through two
// signatures.
struct Settings {
  int64_t batchsize = 32;
  int64_t task = 0;
  int64_t tasks = 1;
  bool droplast = false;
  bool hidden = false;
  bool shuffle = false;
  bool shufflecuda = false;
  int64_t shuffleseed = 0;
  bool sync = false;
  bool clipgroup = false;
  std::optional<std::vector<double>> clipnorm;  // (limit;order)
  std::optional<double> clipvalue;
  bool tensor = false;
  bool dictionary = false;
  std::vector<std::string> metrics{"loss"};
  std::optional<std::string> precision;
  std::optional<int64_t> accumulate;
  std::optional<bool> graph;

  StepOptions step() const { return {precision, accumulate, graph}; }
  void finish();
};

const args::Signature& training_signature();
const args::Signature& testing_signature();

}  // namespace kiln::train
