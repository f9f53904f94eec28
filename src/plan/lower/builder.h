// Collects the steps of a program as modules are lowered, fusing where it can.
#pragma once

#include <unordered_set>

#include "plan/lower/value.h"
#include "plan/matrix.h"
#include "plan/program.h"

namespace kiln::plan {

// The part of a step that multiplies by weights. Until the program is finished, the modules that
// follow can be folded into it.
struct Linear {
  Tensor weight, bias;  // doubles: outputs x inputs, and outputs
  Activation activation;
  int addend = -1;  // a buffer that is added before the activation
  bool expects_zeros = false;
};

// `bias` may be undefined.
Linear linear_of(const Tensor& weight, const Tensor& bias, const Value& x);

class Builder {
 public:
  Builder(Precision precision, int64_t weight_bytes)
      : precision_(precision), store_(weight_bytes) {}

  // The module that further steps are reported under.
  std::string path;

  Value input(const Value& shape);
  // The same shape and order, in a new buffer.
  Value fresh(Value like);

  // Adds a step that reads some buffers and writes `result`, which it returns.
  Value emit(std::string operation, const Values& reads, Value result, Run run);
  // The same for a step with weights, whose `make` is called once nothing more can be folded in.
  using Make = std::function<Run(const Linear&)>;
  Value emit_linear(std::string operation, const Values& reads, Value result, Linear linear,
                    Make make);
  // Of the latest step.
  StepReport& report() { return steps_.back().report; }

  // Packs weights, and counts them to the step in hand.
  std::shared_ptr<const Matrix> matrix(const Tensor& weight, const Tensor& bias,
                                       Matrix::Options options);
  void need_scratch(int64_t floats);
  // Room in each group's state for the next step. Returns its offset.
  int64_t reserve_state(int64_t floats);
  void note_can_fail() { program_.can_fail = true; }
  void note_runs_alone() { program_.runs_alone = true; }

  // Keeps a value as it is, for a second reader.
  void hold(const Value& value) { held_.insert(value.buffer); }
  // The step that has just computed a value, if it can be changed to compute something else.
  Linear* open_linear(const Value& value);
  void note_fused(std::string_view operation, const Values& reads = {});

  // A copy of `source`'s elements at `places`, which has `result`'s held sizes. -1 gives a zero.
  Value gathered(std::string operation, const Value& source, const Tensor& places, Value result);
  // The same values, lying in this order.
  Value arranged(const Value& value, const Dims& order);
  Value innermost(const Value& value, const Dims& last) {
    return arranged(value, value.ending_with(last));
  }
  // The latest steps of a streamed value, which each group then keeps.
  Value recent(const Value& value, int64_t steps);
  // All the steps, if it is streamed.
  Value whole(const Value& value);

  Program finish(const Value& output) &&;

 private:
  struct Step {
    StepReport report;
    std::vector<int> reads;
    int write = -1;
    Run run;
    Linear linear;
    Make make;
  };

  void place_buffers();

  Precision precision_;
  WeightStore store_;
  Program program_;
  std::vector<Step> steps_;
  std::vector<int64_t> buffer_floats_;
  std::unordered_set<int> held_;
  int64_t pending_weight_bytes_ = 0, pending_state_bytes_ = 0;
};

}  // namespace kiln::plan
