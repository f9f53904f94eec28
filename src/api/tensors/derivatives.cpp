// `gradients`, like torch.autograd.grad: it returns derivatives, where `backward` accumulates them.
#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/autograd/function.h>

#include <set>

#include "api/function.h"
#include "api/training/backward.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::api {
namespace {

// "the input", or "input 1" among several.
std::string one_among(const char* noun, size_t index, size_t count) {
  return count == 1 ? text("the ", noun) : text(noun, " ", index);
}

// A tensor, a list of them or a vector.
Tensors recording_tensors(Call& call, View given, const char* noun) {
  const std::string name = text(noun, "s");
  Tensors tensors;
  if (const auto* vector = call.find<Tensors>(given)) {
    tensors = *vector;
  } else if (given.is_general_list() || call.find<Tensor>(given)) {
    for (const View item : k::Items(given)) {
      tensors.push_back(call.need<Tensor>(item, text("each of the ", name)));
    }
  } else {
    call.mismatch(name, "a tensor, a list of tensors or a vector", given);
  }
  if (tensors.empty()) fail("there are no ", name);
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (!tensors[i].defined() || !tensors[i].requires_grad()) {
      fail(one_among(noun, i, tensors.size()),
           " records no gradient: it must be made with `grad, or computed from a tensor that was");
    }
    if (!tensors[i].is_sparse()) {
      tensor::check_dense_fits(tensors[i].sizes(), tensors[i].scalar_type());
    }
  }
  return tensors;
}

// One for each output, of its size and type.
Tensors output_weights(Call& call, std::optional<View> given, const Tensors& outputs,
                       bool is_one_tensor) {
  Tensors weights;
  if (!given) {
    weights.assign(outputs.size(), at::ones({}));
  } else if (call.find<Tensors>(*given)) {
    weights = call.need<Tensors>(*given, "weights");
  } else if (is_one_tensor || !given->is_list() || given->is_boxed_long()) {
    weights.assign(outputs.size(), call.tensor(*given, "weights"));
  } else {
    for (const View item : k::Items(*given)) weights.push_back(call.tensor(item, "weights"));
  }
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

Value gradients_of_outputs(Call& call, View x) {
  Reader arguments(x, call);
  const View given_outputs = arguments.next("outputs");
  const View given_inputs = arguments.next("inputs");
  std::optional<View> given_weights;
  if (!arguments.done() && !arguments.peek("weights").symbol()) {
    const View next = arguments.next("weights");
    if (!next.is_null()) given_weights = next;
  }
  const BackwardMode& mode =
      find_named(backward_modes, "mode", arguments.maybe<std::string>().value_or("free"));
  arguments.finish();

  const at::AutoGradMode records(mode.create);
  const Tensors outputs = recording_tensors(call, given_outputs, "output");
  const Tensors inputs = recording_tensors(call, given_inputs, "input");
  const Tensors weights =
      output_weights(call, given_weights, outputs, call.find<Tensor>(given_outputs) != nullptr);
  check_inputs_are_used(outputs, inputs);
  Tensors results = torch::autograd::grad(outputs, inputs, weights, mode.retain, mode.create,
                                          /*allow_unused=*/true);
  // autograd's results may alias the weights or each other, or be zeros that have no memory.
  for (size_t i = 0; i < results.size(); ++i) {
    results[i] = results[i].defined() ? results[i].clone() : at::zeros_like(inputs[i]);
  }
  if (call.find<Tensor>(given_inputs)) return call.handle(results.front());
  if (call.find<Tensors>(given_inputs)) return call.handle(results);
  k::List handles;
  for (const Tensor& result : results) handles.add(call.handle(result));
  return std::move(handles).general();
}

}  // namespace

void add_derivative_functions(Functions& functions) {
  add(functions, {{"gradients", "(outputs;inputs;weights?;mode=`free)",
                   "The gradients of outputs with respect to inputs, as torch.autograd.grad.",
                   gradients_of_outputs}});
}

}  // namespace kiln::api
