// A kind of module or loss is one struct and one call of `declare`. The struct holds the options,
// and has whichever of these member functions it needs. They are const unless noted.
//
//   finish()                     not const: fills dependent defaults, and checks the options
//   build(Module&)               allocates parameters, buffers and built-in children
//   initialize(Module&)          gives the parameters and buffers their first values
//   link(Module&)                not const: points options at the module's own tensors
//   inferred_sizes()             not const: lists the sizes that may be 0N, in `inferable` fields
//   forward([Module&,] x[, y])   or forward(Module&, const Tensors&), with a constant `inputs`
//   name_child(parent, child)    makes it a container: checks a new child, and gives its name
//   most_inputs(module)          how many inputs it can use, if that depends on the module
//   changes_itself()             whether running it writes to its tensors even in evaluation mode
//   takes_last_step(dim)         whether it gives only the last step along that dimension of time
//   curves(Module&)              for a piecewise-linear function: its knots, and its values there
//   member_outputs(Module&, inputs)  for an ensemble: the outputs that `average` combines
//
// A loss may also have these:
//
//   batch_weight(Module&, inputs)  what its mean divides by, if that is not the number of rows
//   target_weights(Module&, y)     each target's share of that, or undefined if all are equal
//   output()                       what it takes a network's outputs to be, if options decide that
#pragma once

#include <bitset>

#include "encoding/encoding.h"
#include "nn/inferred_size.h"
#include "nn/module.h"
#include "nn/traits.h"
#include "tensor/codecs.h"

namespace kiln::nn {

using args::each;
using args::option;
using args::required;
using args::Sizes;

struct InputCount {
  size_t least = 1;
  size_t most = 1;
};

// A number, or one that is still on its device because checks are deferred.
using BatchWeight = std::variant<double, Tensor>;

// What the functional form of a kind takes besides the options.
struct FunctionalInputs {
  std::vector<std::string> names{"x", "y"};
  // The result is a handle if any of the first `deciding` inputs is a handle.
  size_t deciding = names.size();
  // Whether an output tensor may follow the options.
  bool has_output = false;
};

struct Kind {
  Kind with(std::same_as<Trait> auto... declared) && {
    (traits.set(static_cast<size_t>(declared)), ...);
    return std::move(*this);
  }
  bool has(Trait trait) const { return traits.test(static_cast<size_t>(trait)); }

  // For a kind that PyTorch lacks: a sentence for `help` and the reference.
  Kind described(std::string sentence) && {
    description = std::move(sentence);
    return std::move(*this);
  }
  std::string summary() const { return description.empty() ? "As " + pytorch + "." : description; }

  // For a loss: what it takes a network's outputs to be, when `fit` trains with it.
  template <data::Output expected>
  Kind expects() && {
    output = [](const Module&) { return expected; };
    return std::move(*this);
  }

  Kind with_inputs(FunctionalInputs named) && {
    functional_inputs = std::move(named);
    return std::move(*this);
  }

  // Also exports the kind as a function of its inputs and options. It must have no parameters.
  Kind functional() && {
    is_functional = true;
    return std::move(*this);
  }

  // For a kind with several results: ktorch's word for them, which is tuple, nested or vector.
  Kind gives(const char* several) && {
    result = several;
    return std::move(*this);
  }

  // For a kind that ktorch lacks. `fns` can make it, but neither lists it nor exports its function.
  Kind beyond_ktorch() && {
    in_ktorch = false;
    return std::move(*this);
  }

  std::string name;
  std::string pytorch;
  args::Signature signature;
  InputCount inputs;
  std::string description;
  std::bitset<32> traits;
  FunctionalInputs functional_inputs;
  const char* result = "tensor";
  bool is_functional = false;
  bool in_ktorch = true;
  void (*build)(Module&) = nullptr;
  void (*initialize)(Module&) = nullptr;
  Tensors (*forward)(Module&, const Tensors&) = nullptr;
  std::string (*name_child)(const Module& parent, const Module& child) = nullptr;
  // Whether a loss is a sum over its batch.
  bool (*sums)(const Module&) = nullptr;
  BatchWeight (*batch_weight)(Module&, const Tensors&) = nullptr;
  Tensor (*target_weights)(Module&, const Tensor& target) = nullptr;
  data::Output (*output)(const Module&) = [](const Module&) { return data::Output::raw_value; };
  // For a loss that has the option `quantiles`.
  std::vector<double> (*quantiles)(const Module&) = nullptr;
  // Whether a loss is a statistic of a whole batch. It then takes weights as a third input.
  bool compares_rows = false;
  // Makes a loss give a value for each element.
  void (*unreduce)(Module&) = nullptr;
  // Whether it overwrites its input.
  bool (*in_place)(const Module&) = nullptr;
  bool (*changes_itself)(const Module&) = nullptr;
  bool (*takes_last_step)(const Module&, int64_t time_dim) = nullptr;
  // For a normalization with running statistics: resets them, and makes them plain averages.
  void (*reset_statistics)(Module&) = nullptr;
  void (*link)(Module&) = nullptr;
  InferredSizes (*inferred_sizes)(args::Options&) = nullptr;
  size_t (*most_inputs)(const Module&) = nullptr;
  std::pair<Tensor, Tensor> (*curves)(Module&) = nullptr;
  // Both are set for an ensemble. Its members' outputs are batch x member x ..
  Tensor (*member_outputs)(Module&, const Tensors&) = nullptr;
  Tensor (*average)(const Module&, const Tensor& member_outputs) = nullptr;
  // Whether its parameters start without gradients, which a member named `freeze` says.
  bool (*starts_frozen)(const Module&) = nullptr;
  // Whether `initialize` sees to the built-in children too, which otherwise come first.
  bool initializes_children = false;
  // Whether it computes with integer inputs, and does not look things up by them. If it gives
  // floats from an integer null, it is run again with that converted, so it must change nothing as
  // it runs.
  bool promotes_integers = false;
};

using Kinds = std::vector<Kind>;

namespace detail {

template <class Layer, class... Inputs>
concept Takes = requires(const Layer layer, Inputs... inputs) { layer.forward(inputs...); } ||
                requires(const Layer layer, Module& module, Inputs... inputs) {
                  layer.forward(module, inputs...);
                };

template <class Layer, class... Inputs>
Tensors call_forward(Module& module, const Inputs&... inputs) {
  const auto& layer = module.options<Layer>();
  if constexpr (requires { layer.forward(inputs...); }) {
    return {layer.forward(inputs...)};
  } else {
    return {layer.forward(module, inputs...)};
  }
}

template <class Layer>
void set_forward(Kind& kind) {
  if constexpr (requires { Layer::inputs; }) {
    kind.inputs = Layer::inputs;
    kind.forward = call_forward<Layer, Tensors>;
  } else if constexpr (Takes<Layer, Tensor>) {
    kind.forward = [](Module& m, const Tensors& in) { return call_forward<Layer>(m, in[0]); };
  } else if constexpr (Takes<Layer, Tensor, Tensor>) {
    kind.inputs = {2, 2};
    kind.forward = [](Module& m, const Tensors& in) {
      return call_forward<Layer>(m, in[0], in[1]);
    };
  } else {
    kind.inputs = {0, 0};
    kind.result = "none";
  }
}

}  // namespace detail

template <class Layer>
Kind declare(std::string name, std::string pytorch, std::vector<args::Field> fields = {}) {
  Kind kind{std::move(name), std::move(pytorch), args::describe<Layer>(std::move(fields))};
  detail::set_forward<Layer>(kind);
  if constexpr (requires { &Layer::build; }) {
    kind.build = [](Module& m) { m.options<Layer>().build(m); };
  }
  if constexpr (requires { &Layer::initialize; }) {
    kind.initialize = [](Module& m) { m.options<Layer>().initialize(m); };
  }
  if constexpr (requires { &Layer::name_child; }) {
    kind.name_child = [](const Module& parent, const Module& child) {
      return parent.options<Layer>().name_child(parent, child);
    };
  }
  if constexpr (requires { &Layer::batch_weight; }) {
    kind.batch_weight = [](Module& m, const Tensors& in) {
      return m.options<Layer>().batch_weight(m, in);
    };
  }
  if constexpr (requires { &Layer::target_weights; }) {
    kind.target_weights = [](Module& m, const Tensor& target) {
      return m.options<Layer>().target_weights(m, target);
    };
  }
  if constexpr (requires { &Layer::reduce; }) {
    kind.unreduce = [](Module& m) { m.edit_options<Layer>().reduce = "none"; };
    kind.sums = [](const Module& m) { return m.options<Layer>().reduce == "sum"; };
  }
  if constexpr (requires { &Layer::inplace; }) {
    kind.in_place = [](const Module& m) { return m.options<Layer>().inplace; };
  }
  if constexpr (requires { &Layer::changes_itself; }) {
    kind.changes_itself = [](const Module& m) { return m.options<Layer>().changes_itself(); };
  }
  if constexpr (requires { &Layer::takes_last_step; }) {
    kind.takes_last_step = [](const Module& m, int64_t time_dim) {
      return m.options<Layer>().takes_last_step(time_dim);
    };
  }
  if constexpr (requires { &Layer::output; }) {
    kind.output = [](const Module& m) { return m.options<Layer>().output(); };
  }
  if constexpr (requires { &Layer::quantiles; }) {
    kind.quantiles = [](const Module& m) { return m.options<Layer>().quantiles.items; };
  }
  if constexpr (requires { &Layer::link; }) {
    kind.link = [](Module& m) { m.edit_options<Layer>().link(m); };
  }
  if constexpr (requires { &Layer::inferred_sizes; }) {
    kind.inferred_sizes = [](args::Options& options) {
      return std::any_cast<Layer&>(options).inferred_sizes();
    };
  }
  if constexpr (requires { &Layer::most_inputs; }) {
    kind.most_inputs = [](const Module& m) { return m.options<Layer>().most_inputs(m); };
  }
  if constexpr (requires { &Layer::freeze; }) {
    kind.starts_frozen = [](const Module& m) { return m.options<Layer>().freeze; };
  }
  if constexpr (requires { &Layer::curves; }) {
    kind.curves = [](Module& m) { return m.options<Layer>().curves(m); };
  }
  if constexpr (requires { &Layer::member_outputs; }) {
    kind.member_outputs = [](Module& m, const Tensors& in) {
      return m.options<Layer>().member_outputs(m, in);
    };
    kind.average = [](const Module& m, const Tensor& all) {
      return m.options<Layer>().average(all);
    };
  }
  kind.compares_rows = requires { Layer::compares_rows; };
  kind.initializes_children = requires { Layer::initializes_children; };
  return kind;
}

const Kinds& module_kinds();
const Kinds& loss_kinds();

// A module made from C++, as a kind's built-in child is.
template <class Layer>
ModulePointer make_module(std::string_view kind_name, Layer options) {
  const Kind& kind = find_named(module_kinds(), "module", kind_name);
  return Module::create(kind, kind.signature.finished(std::move(options)));
}

}  // namespace kiln::nn
