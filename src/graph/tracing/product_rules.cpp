// Matrix products, attention and recurrent layers.
#include "graph/tracing/call.h"

namespace kiln::graph {
namespace {

using runtime::Activation;
using runtime::Cell;

Term transposed(const Term& x) { return x.with(x.addresses.mT()); }

// The one matrix that a constant tensor repeats, or an undefined tensor.
Tensor sole_matrix(const Call& call, const Tensor& matrices) {
  if (call.is_traced(matrices)) return {};
  if (matrices.dim() == 2) return matrices;
  return matrices.size(0) == 1 || matrices.stride(0) == 0 ? matrices[0] : Tensor();
}

// A vector is a row on the left, and a column on the right.
Term multiplied(const Call& call, const char* left_name, const char* right_name) {
  const Tensor& left = call[left_name].toTensor();
  const Tensor& right = call[right_name].toTensor();
  const auto as_left = [](const Tensor& x) { return x.dim() == 1 ? x.unsqueeze(0) : x; };
  const auto as_right = [](const Tensor& x) { return x.dim() == 1 ? x.unsqueeze(1) : x; };
  const auto term = [&](const Tensor& x, auto shaped) {
    const Term whole = call.term(x);
    return whole.with(shaped(whole.addresses));
  };
  if (!call.is_traced(right)) {
    if (const Tensor weight = sole_matrix(call, as_right(right)); weight.defined()) {
      return linear(term(left, as_left), weight.t(), {});
    }
  } else if (!call.is_traced(left)) {
    if (const Tensor weight = sole_matrix(call, as_left(left)); weight.defined()) {
      return transposed(linear(transposed(term(right, as_right)), weight, {}));
    }
  }
  return product(term(left, as_left), term(right, as_right));
}

Terms multiplied_and_added(const Call& call, const char* left, const char* right) {
  const Term scaled = multiplied(call, left, right) * call.number("alpha");
  const double beta = call.number("beta");
  return {beta == 0 ? scaled : scaled + call.term("self") * beta};
}

// The whole matrix of attention scores is stored, which is too costly for a long sequence.
constexpr int64_t most_attended_steps = 1024;

Terms attention(const Call& call) {
  Terms parts{call.term("query"), call.term("key"), call.term("value")};
  const int64_t queries = parts[0].addresses.size(-2);
  const int64_t keys = parts[1].addresses.size(-2);
  if (call.number("dropout_p") != 0 || std::max(queries, keys) > most_attended_steps) {
    throw Unsupported("is random, or too long");
  }
  for (Term& part : parts) {
    Sizes sizes = call.results[0].sizes().vec();
    std::copy(part.addresses.sizes().end() - 2, part.addresses.sizes().end(), sizes.end() - 2);
    part.addresses = part.addresses.expand(sizes);
  }
  call.builder.label = "attend";
  const double scale = call.number("scale", 1 / std::sqrt(parts[0].addresses.size(-1)));
  Term scores = product(parts[0], transposed(parts[1]));
  const int64_t last = scores.addresses.dim() - 1;
  Tensor mask = call.has("attn_mask") ? call["attn_mask"].toTensor() : Tensor();
  if (call.flag("is_causal")) mask = at::ones({queries, keys}, at::kBool).tril();
  if (!mask.defined()) {
    return {product(along(scores, {last}, Softmax{keys, static_cast<float>(scale)}), parts[2])};
  }

  const bool is_boolean = mask.scalar_type() == at::kBool;
  const bool may_hide_a_row =
      call.is_traced(mask) || !(is_boolean ? mask : mask.isfinite()).any(-1).all().item<bool>();
  scores = scores * scale + (is_boolean ? choose(call.term(mask), call.builder.constant(0),
                                                 call.builder.constant(-HUGE_VAL))
                                        : call.term(mask));
  return {
      product(may_hide_a_row ? safe_softmax(scores, last) : along(scores, {last}, Softmax{keys}),
              parts[2])};
}

// The inputs are projected onto the gates in one product over all the steps, so that a stream
// projects each step only once. Only the hidden state is projected step by step.
class RecurrentRule {
 public:
  RecurrentRule(const Call& call, Cell cell, Activation activation)
      : call_(call),
        cell_(cell),
        activation_(activation),
        weights_(call["params"].toTensorVector()),
        states_(tensors_in(call["hx"])),
        directions_(call.flag("bidirectional") ? 2 : 1),
        weights_each_(call.flag("has_biases") ? 4 : 2) {
    const bool is_random = call.flag("train") && call.number("dropout") > 0;
    if (is_random ||
        std::ssize(weights_) != call["num_layers"].toInt() * directions_ * weights_each_) {
      throw Unsupported("is random, or has projections");
    }
  }

  // The outputs, the final hidden states and the final cell states.
  Terms lower() {
    const int64_t batch = call_.flag("batch_first") ? 0 : 1;
    Term x = call_.term("input");
    x.addresses = x.addresses.movedim(batch, 0);
    for (int64_t level = 0; level < call_["num_layers"].toInt(); ++level) {
      Tensors outputs;
      for (int64_t direction = 0; direction < directions_; ++direction) {
        outputs.push_back(run(x, level * directions_ + direction, direction == 1));
      }
      x.addresses = at::cat(outputs, -1);
    }
    Terms results{x.with(x.addresses.movedim(0, batch)), x.with(at::stack(final_hidden_))};
    if (cell_ == Cell::lstm) results.push_back(x.with(at::stack(final_cells_)));
    return results;
  }

 private:
  Tensor run(const Term& x, int64_t index, bool backwards) {
    const auto weight = [&](int64_t which) {
      if (which >= weights_each_) return at::zeros({weights_[0].size(0)}, at::kFloat);
      return call_.fixed(weights_[index * weights_each_ + which])
          .detach()
          .to(at::kFloat, false, true);
    };
    // A GRU's second bias goes through its reset gate.
    const bool keeps_bias = cell_ == Cell::gru;
    const std::string label = std::exchange(call_.builder.label, "project");
    Tensors operands{
        linear(x, weight(0), keeps_bias ? weight(2) : weight(2) + weight(3)).addresses};
    call_.builder.label = label;

    const auto is_given = [&](const Tensor& state) {
      return call_.is_traced(state) || state.any().item<bool>();
    };
    if (std::ranges::any_of(states_, is_given)) {
      Tensors first;
      for (const Tensor& state : states_) first.push_back(call_.term(state).addresses[index]);
      operands.push_back(at::stack(first));
    }
    Recurrent layer{cell_,
                    activation_,
                    weight(1).to(at::kDouble).contiguous(),
                    (keeps_bias ? weight(3) : at::zeros_like(weight(3))).to(at::kDouble),
                    x.addresses.size(1),
                    backwards ? Recurrent::Order::backwards : Recurrent::Order::forwards};
    const int64_t sequences = x.addresses.size(0);
    const int64_t width = layer.weight.size(1);
    Tensor outputs = call_.builder.add(layer, operands, {sequences, layer.steps, width}).addresses;
    final_hidden_.push_back(outputs.select(1, backwards ? 0 : -1));
    // The cell state is seldom read, so it has a node of its own, which is dropped if unused.
    layer.gives_cell = true;
    if (cell_ == Cell::lstm) {
      const Term all = call_.builder.add(layer, operands, {layer.steps + 1, sequences, width});
      final_cells_.push_back(all.addresses[-1]);
    }
    return outputs;
  }

  const Call& call_;
  const Cell cell_;
  const Activation activation_;
  const Tensors weights_, states_;
  const int64_t directions_, weights_each_;
  Tensors final_hidden_, final_cells_;
};

}  // namespace

void add_product_rules(Rules& rules) {
  for (const auto& [name, right] : {std::pair("mm", "mat2"), std::pair("bmm", "mat2"),
                                    std::pair("mv", "vec"), std::pair("dot", "tensor")}) {
    rules[name] = {[right](const Call& call) { return Terms{multiplied(call, "self", right)}; }};
  }
  rules["addmm"] = {[](const Call& call) { return multiplied_and_added(call, "mat1", "mat2"); }};
  rules["baddbmm"] = {
      [](const Call& call) { return multiplied_and_added(call, "batch1", "batch2"); }};
  rules["scaled_dot_product_attention"] = {attention};
  const auto recurrent = [](Cell cell, Activation::Function function) -> Rule {
    return {[=](const Call& call) { return RecurrentRule(call, cell, {function}).lower(); }};
  };
  rules["lstm"] = recurrent(Cell::lstm, Activation::identity);
  rules["gru"] = recurrent(Cell::gru, Activation::identity);
  rules["rnn_tanh"] = recurrent(Cell::plain, Activation::tanh);
  rules["rnn_relu"] = recurrent(Cell::plain, Activation::relu);
}

}  // namespace kiln::graph
