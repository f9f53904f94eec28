// Walks a module tree, and has each module add its steps. One with no rule runs through ATen.
#pragma once

#include "args/option_values.h"
#include "nn/kind.h"
#include "plan/lower/builder.h"

namespace kiln::plan {

class Lowering : public Builder {
 public:
  // `root` is a private copy, as floats on the CPU, that runs without error on such inputs.
  // With `carries`, recurrent layers keep their state from one step of a stream to the next.
  static Program compile(nn::Module& root, const Values& inputs, Precision precision, bool carries,
                         std::optional<at::Device> device);

  // A module's first result.
  Value lower(nn::Module& module, const Values& inputs);
  Value lower_child(nn::Module& parent, size_t index, const Values& inputs);

  // The sizes and batch dimension of a module's first result, found by running it. Empty unless
  // that is floats or longs with a row for each input.
  static std::optional<Value> result_shape(nn::Module& module, const Values& inputs);

  // Steps that several rules share.
  Value dense(const char* operation, const Value& x, const Tensor& weight, const Tensor& bias);
  Value activated(std::string_view operation, const Value& x, Activation activation);
  // See Kernels::scale_rows. The innermost dimension has a scale for each index.
  Value scaled(std::string operation, const Value& x, const Tensor& scale, const Tensor& shift);
  // Of two values of the same sizes.
  Value sum(Value left, Value right);

  // The length of the stream's window, or 0.
  int64_t window = 0;
  bool carries = false;
  bool has_carried = false;

 private:
  using Builder::Builder;

  Value run_through_aten(nn::Module& module, Values inputs, std::optional<at::Device> device = {});

  // Containers that have a child whose result no buffer can hold, and so run whole.
  std::unordered_set<const nn::Module*> opaque_;
  std::vector<const nn::Module*> ancestors_;
};

// What a rule is given. It returns nothing, and adds no step, to leave the module to ATen.
struct Layer {
  Lowering& plan;
  nn::Module& module;
  args::OptionValues options;
  const Values& inputs;
  const Value& x;  // the first
};

using Lowered = std::optional<Value>;
using Rules = std::unordered_map<std::string, std::function<Lowered(const Layer&)>>;

void add_activation_rules(Rules& rules);
void add_attention_rules(Rules& rules);
void add_container_rules(Rules& rules);
void add_convolution_rules(Rules& rules);
void add_linear_rules(Rules& rules);
void add_normalization_rules(Rules& rules);
void add_recurrent_rules(Rules& rules);
void add_shape_rules(Rules& rules);

// Ready for work along these dimensions: they are held whole, and innermost. Empty for the batch's.
std::optional<Value> along(const Layer& layer, const Dims& dimensions);

}  // namespace kiln::plan
