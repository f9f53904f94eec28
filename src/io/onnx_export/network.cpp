#include "io/onnx_export/network.h"

#include <map>
#include <numbers>

#include "base/error.h"

namespace kiln::io {
namespace {

using graph::Address;
using runtime::Activation;
using runtime::Binary;

class NetworkWriter {
 public:
  using Name = OnnxWriter::Name;
  using Names = std::vector<Name>;

  NetworkWriter(OnnxWriter& onnx, const graph::Graph& graph, Names inputs)
      : onnx_(onnx),
        graph_(graph),
        values_(std::move(inputs)),
        batch_column_(onnx.joined(
            {onnx.sliced(onnx.op("Shape", {values_[0]}), 0, 0, 1), onnx.longs({1})}, 0)) {}

  Name write() {
    for (const graph::Node& node : graph_.nodes | std::views::drop(values_.size())) {
      node_ = &node;
      const Name result =
          std::visit([this](const auto& each) { return written(each); }, node.operation);
      values_.push_back(result.empty() ? result : onnx_.reshaped(result, {-1, node.count()}));
    }
    return gathered(graph_.outputs[0]);
  }

 private:
  Name real(double value) { return onnx_.scalar(value, at::kFloat); }
  Name reals(const Tensor& values) { return onnx_.constant(values.to(at::kFloat)); }
  Name op(const char* type, const Names& inputs) { return onnx_.op(type, inputs); }

  bool is_computed(Address each) const {
    return graph::is_of_node(each) && !graph_.nodes[graph::node_of(each)].as<graph::Constant>();
  }

  double constant_at(Address each, double for_absent) const {
    if (!graph::is_of_node(each)) return each == graph::zero ? 0 : for_absent;
    const Tensor& values = graph_.nodes[graph::node_of(each)].as<graph::Constant>()->values;
    const int64_t index = graph::index_of(each);
    return values.is_floating_point() ? double{values.const_data_ptr<float>()[index]}
                                      : values.const_data_ptr<int32_t>()[index];
  }

  // The operand's sources are laid side by side, with its constants last, and picked from.
  Name gathered(const graph::Operand& operand, double for_absent = 0) {
    if (const auto whole = graph_.whole_node(operand); whole && is_computed(operand[0])) {
      return values_[*whole];
    }
    Names parts;
    std::map<graph::Id, int64_t> starts;
    int64_t width = 0;
    bool is_index = false;
    for (const graph::Id source : graph::sources_of(operand)) {
      is_index = graph_.nodes[source].is_index;
      if (!is_computed(graph::address(source, 0))) continue;
      parts.push_back(values_[source]);
      starts[source] = std::exchange(width, width + graph_.nodes[source].count());
    }
    std::map<Address, int64_t> fixed_positions;
    std::vector<double> fixed;
    OnnxWriter::Longs slots;
    for (const Address each : operand) {
      if (is_computed(each)) {
        slots.push_back(starts[graph::node_of(each)] + graph::index_of(each));
        continue;
      }
      const auto [entry, is_new] = fixed_positions.try_emplace(each, width + std::ssize(fixed));
      if (is_new) fixed.push_back(constant_at(each, for_absent));
      slots.push_back(entry->second);
    }
    if (!fixed.empty()) {
      const Tensor row = at::tensor(fixed, at::kDouble).to(is_index ? at::kLong : at::kFloat);
      parts.push_back(op("Expand", {onnx_.constant(row), batch_column_}));
    }
    return onnx_.op(
        "Gather",
        {onnx_.joined(parts, 1), onnx_.constant(at::tensor(slots, at::kLong).to(at::kInt))},
        {{"axis", int64_t{1}}});
  }

  Name operand(size_t position, const OnnxWriter::Longs& sizes) {
    return onnx_.reshaped(gathered(node_->operands[position]), sizes);
  }

  Name softplus(const Name& x) { return op("Softplus", {x}); }

  Name written(const Activation& activation, const Names& in) {
    const Name& x = in[0];
    const float a = activation.a, b = activation.b;
    const auto times = [&](const Name& value, double factor) {
      return op("Mul", {value, real(factor)});
    };
    const auto above = [&](const Name& value, double bound, const Name& yes, const Name& no) {
      return op("Where", {op("Greater", {value, real(bound)}), yes, no});
    };
    const auto gated = [&](const Name& from_minus_one_to_one) {
      return op("Mul", {times(x, 0.5), op("Add", {from_minus_one_to_one, real(1)})});
    };
    switch (activation.function) {
        // clang-format off
      case Activation::identity: return x;
      case Activation::relu: return op("Relu", in);
      case Activation::sigmoid: return op("Sigmoid", in);
      case Activation::tanh: return op("Tanh", in);
      case Activation::softsign: return op("Softsign", in);
      case Activation::abs: return op("Abs", in);
      case Activation::sqrt: return op("Sqrt", in);
      case Activation::exp: return op("Exp", in);
      case Activation::log: return op("Log", in);
      case Activation::erf: return op("Erf", in);
      case Activation::sin: return op("Sin", in);
      case Activation::cos: return op("Cos", in);
      case Activation::floor: return op("Floor", in);
      case Activation::round: return op("Round", in);
      case Activation::clamp: return op("Clip", {x, real(a), real(b)});
      case Activation::leaky: return above(x, 0, x, times(x, a));
      case Activation::silu: return op("Mul", {x, op("Sigmoid", in)});
      case Activation::mish: return op("Mul", {x, op("Tanh", {softplus(x)})});
      case Activation::logsigmoid: return times(softplus(times(x, -1)), -1);
      case Activation::tanhshrink: return op("Sub", {x, op("Tanh", in)});
      case Activation::hardshrink: return above(op("Abs", in), a, x, real(0));
      case Activation::softshrink: return op("Sub", {x, op("Clip", {x, real(-a), real(a)})});
      case Activation::threshold: return above(x, a, x, real(b));
      case Activation::softplus: return above(times(x, a), b, x, times(softplus(times(x, a)), 1 / a));
      case Activation::gelu: return gated(op("Erf", {times(x, 1 / std::numbers::sqrt2)}));
      // clang-format on
      case Activation::elu:
        return above(x, 0, times(x, activation.c),
                     times(op("Sub", {op("Exp", {times(x, b)}), real(1)}), a));
      case Activation::gelu_tanh: {
        const Name cubic = op("Add", {x, times(op("Mul", {x, op("Mul", {x, x})}), 0.044715)});
        return gated(op("Tanh", {times(cubic, std::sqrt(2 / std::numbers::pi))}));
      }
    }
    return {};
  }

  Name written(Binary operation, const Names& in) {
    // In the order of the enumeration.
    constexpr const char* names[] = {"Add", "Sub",  "Mul",         "Div",   "Pow",  "Max",
                                     "Min", "Less", "LessOrEqual", "Equal", "Equal"};
    Name result = op(names[static_cast<size_t>(operation)], in);
    if (operation == Binary::differs) result = op("Not", {result});
    return operation >= Binary::less ? onnx_.cast(result, OnnxWriter::real) : result;
  }

  Name written(runtime::Instruction::Choose, const Names& in) {
    return op("Where", {op("Equal", {in[0], real(0)}), in[2], in[1]});
  }

  Name written(runtime::Instruction::FromIndices, const Names& in) {
    return onnx_.cast(in[0], OnnxWriter::real);
  }

  // Inputs are given, constants are written by their readers, and the others never come here.
  static Name written(const graph::Input&) { return {}; }
  static Name written(const graph::Constant&) { return {}; }
  static Name written(const graph::Remember&) { return {}; }
  static Name written(const graph::External&) { return {}; }
  Name written(const graph::Copy&) { return gathered(node_->operands[0]); }

  Name written(const graph::Elementwise& chain) {
    Names values;
    for (const graph::Operand& each : node_->operands) values.push_back(gathered(each));
    for (const runtime::Instruction& instruction : chain.instructions) {
      Names in;
      for (const int argument : instruction.arguments) in.push_back(values[argument]);
      values.push_back(
          std::visit([&](const auto& each) { return written(each, in); }, instruction.operation));
    }
    return values.back();
  }

  Name written(const graph::Linear& linear) {
    const int64_t inputs = linear.weight.size(1);
    const Name products =
        linear.groups == 1
            ? op("MatMul", {operand(0, {-1, inputs}), reals(linear.weight.t())})
            : onnx_.reshaped(
                  op("MatMul", {operand(0, {-1, linear.groups, 1, inputs}),
                                reals(linear.weight.reshape({linear.groups, -1, inputs}).mT())}),
                  {-1, linear.bias.numel()});
    Name sums = op("Add", {products, reals(linear.bias)});
    if (node_->operands.size() > 1) sums = op("Add", {sums, operand(1, {-1, linear.bias.numel()})});
    return written(linear.activation, {sums});
  }

  Name written(const graph::Product& product) {
    return op("MatMul", {operand(0, {-1, product.rows, product.inner}),
                         operand(1, {-1, product.inner, product.columns})});
  }

  Name written(const graph::Pool& pool) {
    const bool takes_max = pool.factors[0] == 0;
    const Name taps =
        onnx_.reshaped(gathered(node_->operands[0], takes_max ? -HUGE_VAL : 0), {0, -1, pool.taps});
    if (takes_max) return onnx_.op("ReduceMax", {taps}, {{"axes", OnnxWriter::Longs{2}}});
    return op("Mul", {op("ReduceSum", {taps, onnx_.longs({2})}),
                      reals(at::tensor(pool.factors).unsqueeze(1))});
  }

  Name written(const graph::Normalize& norm) {
    const auto mean = [&](const Name& x) {
      return onnx_.op("ReduceMean", {x}, {{"axes", OnnxWriter::Longs{1}}});
    };
    Name rows = operand(0, {-1, norm.scale.numel()});
    if (norm.shift.defined()) rows = op("Sub", {rows, mean(rows)});
    const Name deviation = op("Sqrt", {op("Add", {mean(op("Mul", {rows, rows})), real(norm.eps)})});
    rows = op("Mul", {op("Div", {rows, deviation}), reals(norm.scale)});
    return norm.shift.defined() ? op("Add", {rows, reals(norm.shift)}) : rows;
  }

  Name written(const graph::Softmax& softmax) {
    return op(softmax.as_log ? "LogSoftmax" : "Softmax",
              {op("Mul", {operand(0, {-1, softmax.width}), real(softmax.factor)})});
  }

  Name written(const graph::Lookup& lookup) {
    return op("Gather", {reals(lookup.table), gathered(node_->operands[0])});
  }

  Name written(const graph::Interpolate& curves) {
    const int64_t features = curves.knots.size(0), segments = curves.knots.size(1) - 1;
    const Tensor lengths = curves.knots.diff();
    const Name past = op("Sub", {operand(0, {-1, features, 1, 1}),
                                 reals(curves.knots.narrow(1, 0, segments).unsqueeze(1))});
    const Name shares = op("Div", {past, reals(at::where(lengths > 0, lengths, 1).unsqueeze(1))});
    const Name rises =
        op("MatMul", {op("Clip", {shares, real(0), real(1)}), reals(curves.values.diff(1, 1))});
    return op("Add", {rises, reals(curves.values.narrow(1, 0, 1))});
  }

  // The input has been projected already, so its weights only put the gates in ONNX's order.
  Name written(const graph::Recurrent& layer) {
    using runtime::Cell;
    const int64_t gates = layer.weight.size(0), width = layer.weight.size(1);
    const OnnxWriter::Longs order = layer.cell == Cell::lstm  ? OnnxWriter::Longs{0, 3, 1, 2}
                                    : layer.cell == Cell::gru ? OnnxWriter::Longs{1, 0, 2}
                                                              : OnnxWriter::Longs{0};
    const auto reordered = [&](const Tensor& by_gate) {
      return by_gate.unflatten(0, {-1, width})
          .index_select(0, at::tensor(order, at::kLong))
          .flatten(0, 1)
          .unsqueeze(0);
    };
    const auto swapped = [&](const Name& x) {
      return onnx_.op("Transpose", {x}, {{"perm", OnnxWriter::Longs{1, 0, 2}}});
    };
    Names in{swapped(operand(0, {-1, layer.steps, gates})), reals(reordered(at::eye(gates))),
             reals(reordered(layer.weight)),
             reals(at::cat({at::zeros({1, gates}, at::kDouble), reordered(layer.bias)}, 1))};
    const int64_t states = layer.cell == Cell::lstm ? 2 : 1;
    if (node_->operands.size() > 1) {
      in.emplace_back();  // the lengths of the sequences
      const Name first = operand(1, {0, states, -1});
      for (int64_t i = 0; i < states; ++i) {
        in.push_back(onnx_.reshaped(onnx_.sliced(first, 1, i, i + 1), {1, -1, width}));
      }
    }
    std::vector<OnnxWriter::Attribute> attributes{
        {"hidden_size", width},
        {"direction",
         std::string(layer.order == graph::Recurrent::Order::backwards ? "reverse" : "forward")}};
    if (layer.cell == Cell::gru) attributes.push_back({"linear_before_reset", int64_t{1}});
    if (layer.activation.function == Activation::relu) {
      attributes.push_back({"activations", OnnxWriter::Strings{"Relu"}});
    }
    const char* type = layer.cell == Cell::lstm ? "LSTM" : layer.cell == Cell::gru ? "GRU" : "RNN";
    Name outputs =
        swapped(onnx_.reshaped(onnx_.op(type, in, attributes), {layer.steps, -1, width}));
    if (!layer.gives_cell) return outputs;
    const int64_t in_step = node_->count() / (layer.steps + 1);
    return onnx_.op("Concat",
                    {onnx_.reshaped(outputs, {-1, layer.steps * in_step}),
                     onnx_.reshaped(onnx_.op(type, in, attributes, 2), {-1, in_step})},
                    {{"axis", int64_t{1}}});
  }

  OnnxWriter& onnx_;
  const graph::Graph& graph_;
  Names values_;             // by node
  const Name batch_column_;  // the sizes batch x 1
  const graph::Node* node_ = nullptr;
};

}  // namespace

OnnxWriter::Name write_network(OnnxWriter& onnx, const graph::Graph& graph,
                               const std::vector<OnnxWriter::Name>& inputs) {
  std::vector<std::string> refused;
  for (const graph::Node& node : graph.nodes) {
    if (!node.as<graph::External>()) continue;
    refused.push_back(node.label + (node.module.empty() ? "" : " at `" + node.module));
  }
  if (!refused.empty()) fail("Kiln cannot express these in ONNX: ", joined(refused, ", "));
  return NetworkWriter(onnx, graph, inputs).write();
}

}  // namespace kiln::io
