#include "api/training/arguments.h"

#include "api/lock.h"

namespace kiln::api {

train::ModelPointer next_model(Call& call, Reader& arguments) {
  return call.need<train::ModelPointer>(arguments.next("the model"), "the first argument");
}

train::ModelPointer lone_model(Call& call, View x) {
  return call.need<train::ModelPointer>(x, "the argument");
}

train::ModelPointer model_to_evaluate(Call& call, View first) {
  train::ModelPointer model = call.need<train::ModelPointer>(first, "the first argument");
  if (model->module->writes_when_evaluated()) ObjectLock::switch_to(Access::changes);
  return model;
}

data::Side read_data_side(Call& call, Views given, std::string_view name) {
  using Form = data::Side::Form;
  const bool is_lone = given.size() == 1;
  if (is_lone && given[0].is_nothing()) return {};
  Tensors tensors = call.inputs(given, name);
  if (const auto* named = is_lone ? call.find<TensorDictionary>(given[0]) : nullptr) {
    return {std::move(tensors), Form::dictionary, named->tensors.names()};
  }
  const bool is_vector = tensors.size() > 1 || (is_lone && call.find<Tensors>(given[0]));
  return {std::move(tensors), is_vector ? Form::vector : Form::tensor};
}

data::Dataset read_dataset(Call& call, Reader& arguments) {
  const auto side = [&](const char* name) {
    const View given = arguments.next(name);
    return read_data_side(call, {&given, 1}, name);
  };
  data::Side inputs = side("inputs");
  data::Side targets = arguments.done() ? data::Side() : side("targets");
  arguments.finish();
  return {std::move(inputs), std::move(targets)};
}

}  // namespace kiln::api
