// `gradients`, like torch.autograd.grad: it returns derivatives, where `backward` accumulates them.
#include "ops/derivatives.h"
#include "api/function.h"
#include "api/training/backward.h"

namespace kiln::api {
namespace {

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
  ops::check_record_gradients(tensors, noun);
  return tensors;
}

// A vector, a list with an item for each output, or one weight for them all.
Tensors output_weights(Call& call, View given, size_t outputs, bool is_one_tensor) {
  if (call.find<Tensors>(given)) return call.need<Tensors>(given, "weights");
  if (is_one_tensor || !given.is_list() || given.is_boxed_long()) {
    Tensors same(outputs, call.tensor(given, "weights"));
    return same;
  }
  Tensors weights;
  for (const View item : k::Items(given)) weights.push_back(call.tensor(item, "weights"));
  return weights;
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
  std::optional<Tensors> weights;
  if (given_weights) {
    weights = output_weights(call, *given_weights, outputs.size(),
                             call.find<Tensor>(given_outputs) != nullptr);
  }
  const Tensors results = ops::gradients(outputs, inputs, weights, mode.retain, mode.create);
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
