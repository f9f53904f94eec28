#include "plan/lower/lowering.h"

#include "plan/device.h"

namespace kiln::plan {
namespace {

struct RunWhole {
  const nn::Module* container;
};

const Rules& all_lowering_rules() {
  static const Rules table = [] {
    Rules rules;
    for (const auto add :
         {add_activation_rules, add_attention_rules, add_container_rules, add_convolution_rules,
          add_linear_rules, add_normalization_rules, add_recurrent_rules, add_shape_rules}) {
      add(rules);
    }
    return rules;
  }();
  return table;
}

// Rules for these see to indices themselves. Any other is given floats alone.
bool takes_indices(const nn::Kind& kind) {
  constexpr std::string_view names[] = {"embed",    "embedseq",  "flatten",  "identity",
                                        "laststep", "permute",   "reshape",  "select",
                                        "squeeze",  "transpose", "unsqueeze"};
  return kind.name_child || std::ranges::count(names, kind.name) > 0;
}

Dims with_batch(const Value& value, int64_t batch) {
  Dims sizes = value.sizes;
  sizes[value.batch_dim] = batch;
  return sizes;
}

Tensor tensor_over(const Frame& frame, const Value& value) {
  return at::from_blob(frame.at(value.buffer), with_batch(value, frame.batch), value.strides(),
                       value.is_index ? at::kInt : at::kFloat);
}

}  // namespace

Program Lowering::compile(nn::Module& root, const Values& inputs, Precision precision, bool carries,
                          std::optional<at::Device> device) {
  const nn::ForcedMode mode(false, false);
  int64_t weight_bytes = 0;
  for (const auto& [name, weight] : root.all_parameters())
    weight_bytes += static_cast<int64_t>(weight.nbytes());
  for (std::unordered_set<const nn::Module*> opaque;;) {
    Lowering lowering(precision, weight_bytes);
    lowering.opaque_ = opaque;
    lowering.carries = carries;
    if (inputs[0].is_streamed()) lowering.window = inputs[0].sizes[inputs[0].time_dim];
    Values placed;
    placed.reserve(inputs.size());
    for (const Value& input : inputs) placed.push_back(lowering.input(input));
    try {
      const Value output =
          device ? lowering.run_through_aten(root, placed, device) : lowering.lower(root, placed);
      if (output.is_index || output.batch_dim != 0)
        fail("the network must give floats, with the batch first");
      if (carries && !lowering.has_carried)
        fail("carry needs an lstm, a gru or an rnn that the plan lowers");
      return std::move(lowering).finish(output);
    } catch (const RunWhole& whole) {
      opaque.insert(whole.container);  // and start again, since earlier steps may have been changed
    }
  }
}

Value Lowering::lower(nn::Module& module, const Values& inputs) {
  const auto rule = all_lowering_rules().find(module.kind().name);
  if (rule != all_lowering_rules().end() && !opaque_.contains(&module) &&
      (takes_indices(module.kind()) || std::ranges::none_of(inputs, &Value::is_index))) {
    ancestors_.push_back(&module);
    const Lowered result = rule->second(
        {*this, module, {module.kind().signature, module.options()}, inputs, inputs[0]});
    ancestors_.pop_back();
    if (result) return *result;
  }
  return run_through_aten(module, inputs);
}

Value Lowering::lower_child(nn::Module& parent, size_t index, const Values& inputs) {
  const std::string outer = std::exchange(path, nn::dotted(path, parent.children().at(index).name));
  Value result = lower(parent.child(index), inputs);
  path = outer;
  return result;
}

std::optional<Value> Lowering::result_shape(nn::Module& module, const Values& inputs) {
  const auto result_for = [&](int64_t batch) {
    Tensors zeros;
    zeros.reserve(inputs.size());
    for (const Value& input : inputs) {
      zeros.push_back(at::zeros(with_batch(input, batch), input.is_index ? at::kLong : at::kFloat));
    }
    return module.forward(zeros).at(0);
  };
  const Tensor two = result_for(2);
  const Tensor three = result_for(3);
  if (!two.defined() || two.is_sparse() ||
      (two.scalar_type() != at::kFloat && two.scalar_type() != at::kLong)) {
    return std::nullopt;
  }
  for (int64_t dimension = 0; dimension < two.dim(); ++dimension) {
    Value value = value_of_size(two.sizes().vec(), dimension);
    value.is_index = two.scalar_type() == at::kLong;
    if (two.sizes() == with_batch(value, 2) && three.sizes() == with_batch(value, 3)) return value;
  }
  return std::nullopt;
}

Value Lowering::run_through_aten(nn::Module& module, Values inputs,
                                 std::optional<at::Device> device) {
  const std::optional<Value> shape = result_shape(module, inputs);
  if (!shape && ancestors_.empty()) fail("the network must give floats, with a row for each input");
  // An index has only 32 bits here, so one that a module has computed stays inside ATen.
  if (!shape || (shape->is_index && !ancestors_.empty())) throw RunWhole{ancestors_.back()};
  const auto is_recurrent = [](const nn::Node& node) {
    return node.module->parameters.find("weight_hh_l0");
  };
  if (carries && std::ranges::any_of(module.nodes(), is_recurrent)) {
    fail("carry needs every recurrent layer to be lowered, and ", module.kind().name,
         " runs through ATen");
  }

  for (Value& input : inputs) input = whole(input);
  note_can_fail();
  if (module.calls_q() || module.writes_when_evaluated()) note_runs_alone();
  const auto there = device ? std::make_shared<DeviceNetwork>(module, *device) : nullptr;
  const Value result = fresh(*shape);
  emit(module.kind().name, inputs, result,
       [module = module.shared_from_this(), there, inputs, result](const Frame& frame) {
         const nn::ForcedMode mode(false, false);
         Tensors given;
         given.reserve(inputs.size());
         for (const Value& input : inputs) {
           // A copy, since the module may keep it or write to it.
           given.push_back(tensor_over(frame, input)
                               .to(input.is_index ? at::kLong : at::kFloat, false,
                                   /*copy=*/true, at::MemoryFormat::Contiguous));
         }
         const Tensor target = tensor_over(frame, result);
         const Tensor output = there ? (*there)(given) : module->forward(given).at(0);
         if (!output.defined() || output.squeeze().sizes() != target.squeeze().sizes()) {
           fail(module->kind().name, " gives another size than when the plan was compiled");
         }
         target.copy_(output.reshape(target.sizes()));
       });
  report().engine = there ? "graph" : "aten";
  return result;
}

std::optional<Value> along(const Layer& layer, const Dims& dimensions) {
  if (std::ranges::count(dimensions, layer.x.batch_dim) > 0) return std::nullopt;
  const bool spans_time = std::ranges::count(dimensions, layer.x.time_dim) > 0;
  return layer.plan.innermost(spans_time ? layer.plan.whole(layer.x) : layer.x, dimensions);
}

}  // namespace kiln::plan
