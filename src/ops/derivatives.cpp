#include "ops/derivatives.h"

#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/autograd/function.h>

#include <set>

#include "base/error.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::ops {
namespace {

// "the input", or "input 1" among several.
std::string one_among(const char* noun, size_t index, size_t count) {
  return count == 1 ? text("the ", noun) : text(noun, " ", index);
}

// One for each output, of its size and type.
Tensors expanded_weights(const std::optional<Tensors>& given, const Tensors& outputs) {
  Tensors weights = given.value_or(Tensors(outputs.size(), at::ones({})));
  if (weights.size() != outputs.size()) {
    fail("weights must have an item for each of ", counted(std::ssize(outputs), "output"), ", got ",
         weights.size());
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Tensor& output = outputs[i];
    const std::string name = one_among("output", i, outputs.size());
    const std::string size = tensor::shape_text(output.sizes());
    if (!given && (output.numel() != 1 || output.is_complex())) {
      fail(name, " (", size, ") is not one real number, so it needs weights: 1 takes its sum");
    }
    if (!weights[i].defined()) fail("the weights of ", name, " are an undefined tensor");
    if (!at::is_expandable_to(weights[i].sizes(), output.sizes())) {
      fail("the weights of ", name, " must expand to ", size, ", got ",
           tensor::shape_text(weights[i].sizes()));
    }
    if (weights[i].is_complex() && !output.is_complex()) {
      fail("the weights of ", name, " must be real, got complex values");
    }
    weights[i] =
        tensor::cast(weights[i], output.scalar_type()).to(output.device()).expand(output.sizes());
  }
  return weights;
}

// libtorch finds an unused input only after its pass has freed the graph.
void check_inputs_are_used(const Tensors& outputs, const Tensors& inputs) {
  using torch::autograd::Edge;
  using torch::autograd::impl::gradient_edge;
  std::vector<Edge> edges;
  std::set<std::pair<const void*, uint32_t>> reached;
  const auto reach = [&](const Edge& edge) {
    if (edge.is_valid() && reached.emplace(edge.function.get(), edge.input_nr).second) {
      edges.push_back(edge);
    }
  };
  for (const Tensor& output : outputs) reach(gradient_edge(output));
  for (size_t done = 0; done < edges.size();) {
    std::ranges::for_each(edges[done++].function->next_edges(), reach);
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Edge edge = gradient_edge(inputs[i]);
    if (reached.contains({edge.function.get(), edge.input_nr})) continue;
    fail(one_among("input", i, inputs.size()), " was not used to compute the ",
         outputs.size() == 1 ? "output" : "outputs");
  }
}

}  // namespace

void check_record_gradients(const Tensors& tensors, const char* noun) {
  if (tensors.empty()) fail("there are no ", noun, "s");
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (!tensors[i].defined() || !tensors[i].requires_grad()) {
      fail(one_among(noun, i, tensors.size()),
           " records no gradient: it must be made with `grad, or computed from a tensor that was");
    }
    if (!tensors[i].is_sparse()) {
      tensor::check_dense_fits(tensors[i].sizes(), tensors[i].scalar_type());
    }
  }
}

Tensors gradients(const Tensors& outputs, const Tensors& inputs,
                  const std::optional<Tensors>& weights, bool retains_graph, bool creates_graph) {
  const Tensors expanded = expanded_weights(weights, outputs);
  check_inputs_are_used(outputs, inputs);
  Tensors results = torch::autograd::grad(outputs, inputs, expanded, retains_graph, creates_graph,
                                          /*allow_unused=*/true);
  // autograd's results may alias the weights or each other, or be zeros that have no memory.
  for (size_t i = 0; i < results.size(); ++i) {
    results[i] = results[i].defined() ? results[i].clone() : at::zeros_like(inputs[i]);
  }
  return results;
}

}  // namespace kiln::ops
