#include "graph/evaluation.h"

#include "base/error.h"
#include "nn/layers/piecewise.h"

namespace kiln::graph {
namespace {

using runtime::Activation;
using runtime::Binary;

Tensor evaluated(const Activation& activation, const Tensors& in) {
  const Tensor& x = in[0];
  const double a = activation.a, b = activation.b, c = activation.c;
  switch (activation.function) {
      // clang-format off
    case Activation::identity: return x;
    case Activation::relu: return x.relu();
    case Activation::clamp: return x.clamp(a, b);
    case Activation::leaky: return at::leaky_relu(x, a);
    case Activation::elu: return at::where(x > 0, c * x, a * (b * x).expm1());
    case Activation::gelu: return at::gelu(x);
    case Activation::silu: return at::silu(x);
    case Activation::mish: return at::mish(x);
    case Activation::sigmoid: return x.sigmoid();
    case Activation::tanh: return x.tanh();
    case Activation::softplus: return at::softplus(x, a, b);
    case Activation::softsign: return x / (1 + x.abs());
    case Activation::logsigmoid: return at::log_sigmoid(x);
    case Activation::tanhshrink: return x - x.tanh();
    case Activation::hardshrink: return at::hardshrink(x, a);
    case Activation::softshrink: return at::softshrink(x, a);
    case Activation::threshold: return at::threshold(x, a, b);
    case Activation::gelu_tanh: return at::gelu(x, "tanh");
    case Activation::abs: return x.abs();
    case Activation::sqrt: return x.sqrt();
    case Activation::exp: return x.exp();
    case Activation::log: return x.log();
    case Activation::erf: return x.erf();
    case Activation::sin: return x.sin();
    case Activation::cos: return x.cos();
    case Activation::floor: return x.floor();
    case Activation::round: return x.round();
      // clang-format on
  }
  return {};
}

Tensor evaluated(Binary operation, const Tensors& in) {
  const Tensor &x = in[0], &z = in[1];
  switch (operation) {
      // clang-format off
    case Binary::add: return x + z;
    case Binary::subtract: return x - z;
    case Binary::multiply: return x * z;
    case Binary::divide: return x / z;
    case Binary::power: return x.pow(z);
    case Binary::maximum: return at::maximum(x, z);
    case Binary::minimum: return at::minimum(x, z);
    case Binary::less: return x < z;
    case Binary::at_most: return x <= z;
    case Binary::equal: return x == z;
    case Binary::differs: return x != z;
      // clang-format on
  }
  return {};
}

Tensor evaluated(runtime::Instruction::Choose, const Tensors& in) {
  return at::where(in[0] != 0, in[1], in[2]);
}

Tensor evaluated(runtime::Instruction::FromIndices, const Tensors& in) { return in[0]; }

// Each value is rounded to a float, as a plan's is, so that comparisons come out the same.
Tensor rounded(const Tensor& values) { return values.to(at::kFloat).to(at::kDouble); }

Tensor evaluated(const Input&, const Tensors&) { return {}; }
Tensor evaluated(const Constant& constant, const Tensors&) { return constant.values; }
Tensor evaluated(const Copy&, const Tensors& in) { return in[0]; }
Tensor evaluated(const Remember&, const Tensors&) { fail("a stream's graph cannot be evaluated"); }

Tensor evaluated(const Elementwise& chain, Tensors values) {
  for (const runtime::Instruction& instruction : chain.instructions) {
    Tensors in;
    for (const int argument : instruction.arguments) in.push_back(values[argument]);
    values.push_back(rounded(
        std::visit([&](const auto& each) { return evaluated(each, in); }, instruction.operation)));
  }
  return values.back();
}

Tensor evaluated(const Linear& linear, const Tensors& in) {
  const int64_t inputs = linear.weight.size(1);
  const Tensor products =
      at::einsum("rgi,goi->rgo", {in[0].view({-1, linear.groups, inputs}),
                                  linear.weight.reshape({linear.groups, -1, inputs})});
  const Tensor sums = (products.flatten(1) + linear.bias).flatten();
  return evaluated(linear.activation, {in.size() > 1 ? sums + in[1] : sums});
}

Tensor evaluated(const Product& product, const Tensors& in) {
  return in[0]
      .view({-1, product.rows, product.inner})
      .bmm(in[1].view({-1, product.inner, product.columns}));
}

// An absent tap has been read as minus infinity, and `in[1]` marks it.
Tensor evaluated(const Pool& pool, const Tensors& in) {
  const Tensor factors = at::tensor(pool.factors, at::kDouble);
  const Tensor sums = in[0].masked_fill(in[1], 0).view({-1, pool.taps}).sum(1);
  return at::where(factors == 0, in[0].view({-1, pool.taps}).amax(1), sums * factors);
}

Tensor evaluated(const Normalize& norm, const Tensors& in) {
  Tensor rows = in[0].view({-1, norm.scale.numel()});
  if (norm.shift.defined()) rows = rows - rows.mean(1, true);
  rows = rows / (rows.square().mean(1, true) + norm.eps).sqrt() * norm.scale;
  return norm.shift.defined() ? rows + norm.shift : rows;
}

Tensor evaluated(const Softmax& softmax, const Tensors& in) {
  const Tensor rows = in[0].view({-1, softmax.width}) * softmax.factor;
  return softmax.as_log ? rows.log_softmax(1) : rows.softmax(1);
}

Tensor evaluated(const Lookup& lookup, const Tensors& in) {
  return lookup.table.index_select(0, in[0].to(at::kLong));
}

Tensor evaluated(const Interpolate& curves, const Tensors& in) {
  return nn::interpolated(in[0].view({-1, curves.knots.size(0)}), curves.knots.to(at::kDouble),
                          curves.values.to(at::kDouble));
}

Tensor evaluated(const Recurrent& layer, const Tensors& in) {
  const int64_t width = layer.weight.size(1);
  const Tensor projected = in[0].view({-1, layer.steps, layer.weight.size(0)});
  const Tensor first = in.size() > 1 ? in[1].view({-1, projected.size(0), width})
                                     : projected.new_zeros({1, projected.size(0), width});
  Tensor hidden = first[0];
  Tensor cell = first[-1];
  Tensors outputs(layer.steps);
  for (int64_t taken = 0; taken < layer.steps; ++taken) {
    const int64_t step =
        layer.order == Recurrent::Order::backwards ? layer.steps - 1 - taken : taken;
    const Tensor own = taken == 0 && in.size() > 2 ? in[2].view({hidden.size(0), -1})
                                                   : at::linear(hidden, layer.weight, layer.bias);
    const Tensors x = projected.select(1, step).split(width, 1);
    const Tensors h = own.split(width, 1);
    const auto gate = [&](size_t i) { return (x[i] + h[i]).sigmoid(); };
    if (layer.cell == runtime::Cell::lstm) {
      cell = gate(1) * cell + gate(0) * (x[2] + h[2]).tanh();
      hidden = gate(3) * cell.tanh();
    } else if (layer.cell == runtime::Cell::gru) {
      hidden = at::lerp((x[2] + gate(0) * h[2]).tanh(), hidden, gate(1));
    } else {
      hidden = evaluated(layer.activation, {x[0] + h[0]});
    }
    outputs[step] = hidden;
  }
  const Tensor all = at::stack(outputs, 1).flatten();
  return layer.gives_cell ? at::cat({all, cell.flatten()}) : all;
}

Tensor evaluated(const External& external, Tensors in) {
  for (size_t i = 0; i < in.size(); ++i) {
    in[i] = in[i].view(external.operands[i].sizes).to(external.operands[i].type);
  }
  return external.function(in);
}

Tensor gathered(const Operand& operand, const Tensors& values) {
  Tensor result = at::empty({std::ssize(operand)}, at::kDouble);
  double* target = result.mutable_data_ptr<double>();
  for (const Address each : operand) {
    *target++ = is_of_node(each) ? values[node_of(each)].const_data_ptr<double>()[index_of(each)]
                : each == zero   ? 0
                                 : -HUGE_VAL;
  }
  return result;
}

}  // namespace

Tensors evaluate(const Graph& graph, const Tensors& inputs) {
  Tensors values;
  for (const Node& node : graph.nodes) {
    Tensors in;
    for (const Operand& operand : node.operands) in.push_back(gathered(operand, values));
    if (node.as<Pool>()) in.push_back(at::tensor(node.operands[0], at::kLong) == absent);
    const Tensor result =
        node.as<Input>()
            ? inputs.at(values.size())
            : std::visit([&](const auto& each) { return evaluated(each, in); }, node.operation);
    if (result.numel() != node.count()) fail(node.label, " gives another size for other values");
    values.push_back((node.is_index ? result.to(at::kDouble) : rounded(result)).contiguous());
  }
  Tensors outputs;
  outputs.reserve(graph.outputs.size());
  for (const Operand& output : graph.outputs) outputs.push_back(gathered(output, values));
  return outputs;
}

}  // namespace kiln::graph
