#include "nn/imported/interpreter.h"

#include "nn/imported/aten/nodes.h"
#include "nn/imported/onnx/operators.h"
#include "ops/limits.h"
#include "tensor/memory.h"
#include "tensor/messages.h"

namespace kiln::nn::imported {
namespace {

// Even an empty tensor must have sizes that operators can multiply without overflow.
void check_stored_tensors(const Program& program) {
  for (const Constant& constant : program.constants) {
    ops::check_operand_fits(constant.tensor, "a constant");
  }
  std::unordered_set<std::string_view> names;
  for (const auto& [port, is_parameter, value] : program.weights) {
    tensor::check_sizes(port.sizes);
    check_fits_in_memory(ops::extent(port.sizes), "a weight");
    if (port.name.empty() || !names.insert(port.name).second) {
      fail("the name of the weight `", printable(port.name), " is null, or comes twice");
    }
    if (is_parameter && !at::isFloatingType(port.type)) fail("a parameter holds integers");
  }
}

void check_terminals(const Program& program) {
  if (program.inputs.empty() || program.outputs.empty()) fail("it has no inputs, or no outputs");
  for (const auto* terminals : {&program.inputs, &program.outputs}) {
    for (const Terminal& terminal : *terminals) {
      Longs sizes = terminal.port.sizes;
      std::ranges::replace(sizes, -1, 1);
      tensor::check_sizes(sizes);
      if (!terminal.has_rank && !sizes.empty()) fail("an input or output of any rank has sizes");
    }
  }
  for (const SizeRule& rule : program.size_rules) {
    if (rule.input < 0 || rule.input >= std::ssize(program.inputs) || rule.dim < 0 ||
        rule.dim >= std::ssize(program.inputs[rule.input].port.sizes)) {
      fail("a rule is for a dimension that no input has");
    }
  }
}

// A result may be an expanded view, whose items the next operator would visit one by one.
void check_node_result(const c10::IValue& result) {
  if (!result.isTensor() || !result.toTensor().defined()) return;
  tensor::check_sizes(result.toTensor().sizes());
  ops::check_operand_fits(result.toTensor(), "the result");
}

}  // namespace

Interpreter::Interpreter(Program program) : program_(std::move(program)) {
  check_stored_tensors(program_);
  const Longs last_reader = check_order();
  const bool is_onnx = program_.dialect == "onnx";
  if (!is_onnx && program_.dialect != "aten") fail("the program is neither ONNX nor ATen");
  std::vector<Kernel> kernels = is_onnx ? prepare_onnx(program_, last_reader)
                                        : prepare_aten(program_, last_reader, writes_inputs_);
  check_terminals(program_);

  known_.resize(last_reader.size());
  for (const auto& [values, value] : program_.constants) {
    known_[value] = true;
    constant_storages_.insert(values.storage().unsafeGetStorageImpl());
  }
  steps_.resize(kernels.size());
  for (size_t i = 0; i < steps_.size(); ++i) {
    const Operation& node = program_.nodes[i];
    const auto is_known = [&](int64_t value) { return value == absent || known_[value]; };
    steps_[i].kernel = std::move(kernels[i]);
    steps_[i].gives_known = is_onnx && (node.name == "Shape" || node.name == "Size" ||
                                        std::ranges::all_of(node.inputs, is_known));
    for (const int64_t value : node.outputs) {
      if (value != absent) known_[value] = steps_[i].gives_known;
    }
  }
  for (int64_t value = 0; value < std::ssize(last_reader); ++value) {
    const int64_t reader = last_reader[value];
    if (reader >= 0 && reader < std::ssize(steps_)) steps_[reader].finished.push_back(value);
  }
}

Longs Interpreter::check_order() const {
  constexpr int64_t unset = -2;
  Longs last_reader;
  const auto set = [&](int64_t value) {
    if (value < 0 || value >= max_values) fail("it is past the limit of ", max_values, " values");
    if (value >= std::ssize(last_reader)) last_reader.resize(value + 1, unset);
    if (std::exchange(last_reader[value], -1) != unset) fail("value ", value, " is set twice");
  };
  const auto read = [&](int64_t value, int64_t reader) {
    if (value < 0 || value >= std::ssize(last_reader) || last_reader[value] == unset) {
      fail("value ", value, " is read before it is set");
    }
    last_reader[value] = reader;
  };
  for (const Terminal& input : program_.inputs) set(input.value);
  for (const Weight& weight : program_.weights) set(weight.value);
  for (const Constant& constant : program_.constants) set(constant.value);
  int64_t index = 0;
  for (const Operation& node : program_.nodes) {
    if (node.condition != absent) read(node.condition, index);
    for (const int64_t value : node.inputs) {
      if (value != absent) read(value, index);
    }
    for (const int64_t value : node.outputs) {
      if (value != absent) set(value);
    }
    ++index;
  }
  for (const Terminal& output : program_.outputs) read(output.value, index);
  return last_reader;
}

void Interpreter::run_node(size_t index, const RunSettings& settings, Stack& values) const {
  const Operation& node = program_.nodes[index];
  if (node.condition != absent) {
    const c10::IValue& condition = values[node.condition];
    if (condition.isNone() || condition.toTensor().item<bool>() != node.branch) return;
  }
  const Step& step = steps_[index];
  Stack results =
      step.kernel(Frame(settings, values, known_, node.inputs, step.gives_known)).values;
  for (size_t i = 0; i < node.outputs.size() && i < results.size(); ++i) {
    if (node.outputs[i] == absent) continue;
    check_node_result(results[i]);
    values[node.outputs[i]] = std::move(results[i]);
  }
}

Tensors Interpreter::run(const RunSettings& settings, const Tensors& inputs,
                         const Tensors& weights) const {
  Stack values(known_.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    values[program_.inputs[i].value] = writes_inputs_ ? inputs[i].clone() : inputs[i];
  }
  for (size_t i = 0; i < weights.size(); ++i) values[program_.weights[i].value] = weights[i];
  for (const auto& [constant, value] : program_.constants) {
    const at::ScalarType type = settings.type_for(constant.scalar_type());
    values[value] = type == constant.scalar_type() ? constant : constant.to(type);
  }

  for (size_t i = 0; i < steps_.size(); ++i) {
    try {
      run_node(i, settings, values);
    } catch (const Error& error) {
      fail("in node ", i, ", ", program_.nodes[i].name, ": ", error.what());
    } catch (const c10::Error& error) {
      fail("in node ", i, ", ", program_.nodes[i].name, ": ", first_line_of(error));
    }
    for (const int64_t value : steps_[i].finished) values[value] = c10::IValue();
  }

  Tensors outputs;
  outputs.reserve(program_.outputs.size());
  for (const Terminal& output : program_.outputs) {
    const c10::IValue& value = values[output.value];
    if (!value.isTensor() || !value.toTensor().defined()) {
      fail("the output `", printable(output.port.name), " is not a tensor");
    }
    const Tensor& result = value.toTensor();
    // The caller may write to a result, and must not change the program by doing so.
    const bool is_constant = result.has_storage() &&
                             constant_storages_.contains(result.storage().unsafeGetStorageImpl());
    const bool is_copied = is_constant || result.device() != settings.device;
    outputs.push_back(is_copied ? result.to(result.options().device(settings.device), false, true)
                                : result);
  }
  return outputs;
}

}  // namespace kiln::nn::imported
