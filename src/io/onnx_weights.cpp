#include "io/onnx_weights.h"

#include <set>

#include "ops/name_patterns.h"

namespace kiln::io {
namespace {

using nn::imported::absent;
using nn::imported::Operation;

// Of several uses of one tensor, the last in this order decides.
enum class TensorUse { none, operand, weight, setting };

TensorUse use_as_input(const Operation& node, size_t input) {
  const auto is = [&](std::string_view names) { return ops::is_among(node.name, names); };
  if (is("BatchNormalization")) return input < 3 ? TensorUse::weight : TensorUse::setting;
  if (is("LSTM GRU RNN")) return input < 4 ? TensorUse::weight : TensorUse::operand;
  if (is("Gemm MatMul Conv ConvTranspose PRelu *Normalization")) return TensorUse::weight;
  if (is("Range") || (input > 0 && is("Clip Dropout OneHot Pad Resize"))) return TensorUse::setting;
  return TensorUse::operand;
}

std::vector<TensorUse> uses_of_values(const nn::imported::Program& program,
                                      const std::vector<OnnxStored>& stored, int64_t values) {
  std::vector<TensorUse> uses(values, TensorUse::none);
  std::vector<bool> is_stored(values), is_weighted_sum(values);
  for (const OnnxStored& each : stored) is_stored[each.value] = true;
  for (const Operation& node : program.nodes) {
    if (node.name != "MatMul" || node.inputs.size() != 2 || node.outputs.size() != 1) continue;
    if (node.inputs[1] != absent && node.outputs[0] != absent) {
      is_weighted_sum[node.outputs[0]] = is_stored[node.inputs[1]];
    }
  }
  const auto note = [&](int64_t value, TensorUse use) {
    if (value != absent) uses[value] = std::max(uses[value], use);
  };
  for (const auto& output : program.outputs) note(output.value, TensorUse::operand);
  for (const Operation& node : std::views::reverse(program.nodes)) {
    const auto is_sum = [&](int64_t value) { return value != absent && is_weighted_sum[value]; };
    const bool adds_bias = node.name == "Add" && std::ranges::any_of(node.inputs, is_sum);
    const bool passes_on =
        node.name == "Identity" && node.outputs.size() == 1 && node.outputs[0] != absent;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      note(node.inputs[i], adds_bias ? TensorUse::weight : use_as_input(node, i));
      if (passes_on) note(node.inputs[i], uses[node.outputs[0]]);
    }
  }
  return uses;
}

// A scale or a mask has one or two distinct values, and a tensor that was learnt has more.
bool has_three_values(const Tensor& values) {
  const auto [least, most] = at::aminmax(values);
  return ((values != least) & (values != most)).any().item<bool>();
}

bool was_learnt(const OnnxStored& stored, TensorUse use) {
  const Tensor& values = stored.tensor;
  if (!stored.is_initializer || !values.is_floating_point() || values.numel() == 0 ||
      use == TensorUse::setting || !values.isfinite().all().item<bool>()) {
    return false;
  }
  return use == TensorUse::weight || stored.name.ends_with("weight") ||
         stored.name.ends_with("bias") || has_three_values(values);
}

}  // namespace

void add_onnx_tensors(nn::imported::Network& network, const std::vector<OnnxStored>& stored,
                      int64_t values) {
  // Sizes and indices belong in the program, which is text, and so has room for only so many.
  constexpr int64_t most_floats = 8, most_integers = 1 << 12;
  int64_t room = 1 << 20;
  const std::vector<TensorUse> uses = uses_of_values(network.program, stored, values);
  std::set<std::string> names;
  for (const OnnxStored& each : stored) {
    const TensorUse use = uses[each.value];
    if (use == TensorUse::none) continue;
    const Tensor& tensor = each.tensor;
    const bool is_parameter = was_learnt(each, use);
    const int64_t most = tensor.is_floating_point() ? most_floats : most_integers;
    if (!is_parameter && tensor.numel() <= std::min(most, room)) {
      room -= tensor.numel();
      network.program.constants.push_back({tensor, each.value});
      continue;
    }
    // Two branches of an If may use one name.
    const std::string name =
        names.insert(each.name).second ? each.name : text(each.name, "_", each.value);
    network.program.weights.push_back(
        {{name, tensor.scalar_type(), tensor.sizes().vec()}, is_parameter, each.value});
    network.weights.push_back(tensor.detach().set_requires_grad(is_parameter));
  }
}

}  // namespace kiln::io
