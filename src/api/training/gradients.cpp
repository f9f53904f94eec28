// Computing and clipping gradients.
#include "optim/gradients.h"

#include "api/training/arguments.h"
#include "api/training/backward.h"
#include "api/training/catalog.h"
#include "tensor/dtype.h"

namespace kiln::api {
namespace {

// The rest of the arguments, which need not have rows, or else the current training batch.
data::Batch given_or_current_batch(Call& call, Reader& arguments, const train::Model& model) {
  if (arguments.done()) {
    model.train.check_has_inputs();
    return model.train.current();
  }
  const View inputs = arguments.next("inputs");
  const View targets = arguments.next("targets");
  arguments.finish();
  return {call.inputs({&inputs, 1}, "inputs"), call.inputs({&targets, 1}, "targets")};
}

Value backward_from_tensor(Call& call, Reader& arguments) {
  const View first = arguments.next("t");
  if (!call.find<Tensor>(first)) call.mismatch("the first argument", "a tensor or a model", first);
  const Tensor result = call.tensor(first, "t");
  Tensor gradient;
  if (!arguments.done() && !arguments.peek("gradient").symbol()) {
    gradient = call.tensor(arguments.next("gradient"), "gradient");
  }
  const std::string name = arguments.maybe<std::string>().value_or("free");
  const BackwardMode& mode = find_named(backward_modes, "mode", name);
  arguments.finish();
  if (!result.requires_grad()) fail("the tensor does not depend on any that was made with `grad");
  if (gradient.defined()) {
    gradient = tensor::cast(gradient, result.scalar_type());
    gradient = gradient.to(result.options()).expand(result.sizes());
  }
  result.backward(gradient, mode.retain, mode.create);
  return k::null();
}

Value run_backward(Call& call, View x) {
  Reader arguments(x, call);
  if (!call.find<train::ModelPointer>(arguments.peek("t"))) {
    return backward_from_tensor(call, arguments);
  }
  const train::Model model = *next_model(call, arguments);
  return tensor::to_q(train::backward(model, given_or_current_batch(call, arguments, model)).loss);
}

Value backward_and_step(Call& call, View x) {
  Reader arguments(x, call);
  const train::Model model = *next_model(call, arguments);
  const data::Batch batch = given_or_current_batch(call, arguments, model);
  model.check();
  return tensor::to_q(train::train_step(model, batch));
}

double next_clip_limit(Reader& arguments, const char* name) {
  const auto limit = arguments.need<double>(name);
  if (limit < 0) fail(name, " must be at least 0, got ", limit);
  return limit;
}

Value clip_as_set(const optim::Optimizer& optimizer, const train::Settings& settings) {
  const Tensors norms = train::clip(optimizer, settings);
  if (norms.empty()) return settings.clipvalue ? k::number(std::nan("")) : k::null();
  std::vector<double> numbers;
  numbers.reserve(norms.size());
  for (const Tensor& norm : norms) numbers.push_back(norm.item<double>());
  return settings.clipgroup ? k::numbers(numbers) : k::number(numbers.front());
}

Value clip_by_norm(Call& call, View x) {
  if (const auto* model = call.find<train::ModelPointer>(x)) {
    return clip_as_set(*(*model)->optimizer, (*model)->train.settings);
  }
  Reader arguments(x, call);
  const Object& object = call.need_object(arguments.next("the object"), "the first argument");
  const double limit = next_clip_limit(arguments, "maxnorm");
  const bool has_order = !arguments.done() && !arguments.peek("p").boolean();
  const double order = has_order ? arguments.need<double>("p") : 2;
  const bool by_group = arguments.maybe<bool>().value_or(false);
  arguments.finish();
  if (order <= 0) fail("p must be above 0, got ", order);
  if (const auto optimizer = optimizer_of(object)) {
    return clip_as_set(*optimizer, {.clipgroup = by_group, .clipnorm = std::vector{limit, order}});
  }
  return tensor::to_q(optim::clip_norm(tensors_of(object), limit, order));
}

Value clip_by_value(Call& call, View x) {
  Reader arguments(x, call);
  const Object& object = call.need_object(arguments.next("the object"), "the first argument");
  const double limit = next_clip_limit(arguments, "limit");
  arguments.finish();
  optim::clip_values(tensors_of(object), limit);
  return k::number(std::nan(""));
}

}  // namespace

void add_gradient_functions(Functions& functions) {
  add(functions,
      {
          {"backward", "t | (t;gradient?;mode=`free) | model | (model;inputs;targets)",
           "Adds to the gradients of what t, or a model's loss, depends on. Returns that loss.",
           run_backward},
          {"backstep", "model | (model;inputs;targets)",
           "Trains on one batch, and returns the loss from before the step.", backward_and_step},
          {"clip", "model | (handle;maxnorm;p=2;bygroup=0b)",
           "Scales gradients down to a norm, and returns the norm that they had.", clip_by_norm},
          {"clipv", "(handle;limit)", "Limits the magnitude of each gradient.", clip_by_value},
      });
}

}  // namespace kiln::api
