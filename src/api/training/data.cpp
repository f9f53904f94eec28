// Reading and setting a model's inputs and targets.
#include "api/training/arguments.h"
#include "api/training/catalog.h"

namespace kiln::api {
namespace {

// Some rows of the inputs or targets, in the form that those were given in. Empty if there are
// none.
std::optional<Object> in_given_form(const data::Side& side, const Tensors& rows) {
  if (rows.empty()) return std::nullopt;
  if (side.form == data::Side::Form::tensor) return rows.front();
  if (side.form == data::Side::Form::vector) return rows;
  TensorDictionary named;
  for (size_t i = 0; i < rows.size(); ++i) named.tensors.add(side.keys[i], rows[i]);
  return named;
}

Value side_as_arrays(const data::Side& side, const Tensors& rows) {
  const std::optional<Object> object = in_given_form(side, rows);
  if (!object) return k::null();
  if (const auto* named = std::get_if<TensorDictionary>(&*object))
    return tensor::to_q(named->tensors);
  return side.form == data::Side::Form::vector ? tensor::to_q(rows) : tensor::to_q(rows.front());
}

template <train::PhaseOf which>
Value model_data(Call& call, View x) {
  Reader arguments(x, call);
  train::Phase& phase = (*next_model(call, arguments)).*which;
  if (!arguments.done()) {
    phase.data = read_dataset(call, arguments);
    return k::integer(phase.batch_count());
  }
  const data::Batch batch = phase.current();
  k::List pair;
  pair.add(side_as_arrays(phase.data.inputs(), batch.inputs));
  pair.add(side_as_arrays(phase.data.targets(), batch.targets));
  return std::move(pair).collapsed();
}

template <train::PhaseOf which, bool inputs>
Value model_side(Call& call, View x) {
  Reader arguments(x, call);
  train::Phase& phase = (*next_model(call, arguments)).*which;
  if (arguments.done()) {
    const data::Batch batch = phase.current();
    auto object = inputs ? in_given_form(phase.data.inputs(), batch.inputs)
                         : in_given_form(phase.data.targets(), batch.targets);
    return object ? call.handle(std::move(*object)) : k::null();
  }
  // Inputs and targets are paired again in their original order, undoing any shuffle.
  const data::Side side = read_data_side(call, arguments.rest(), inputs ? "inputs" : "targets");
  phase.data = {inputs ? side : phase.data.inputs(), inputs ? phase.data.targets() : side};
  return k::integer(phase.batch_count());
}

template <train::PhaseOf which>
Value model_data_size(Call& call, View x) {
  const data::Dataset& data = ((*lone_model(call, x)).*which).data;
  return k::integer(data.inputs().tensors.empty() ? 0 : data.current_rows());
}

}  // namespace

void add_data_functions(Functions& functions) {
  constexpr train::PhaseOf training = &train::Model::train;
  constexpr train::PhaseOf testing = &train::Model::test;
  const char* both = "model | (model;inputs;targets?)";
  const char* inputs = "model | (model;inputs..)";
  const char* targets = "model | (model;targets..)";
  add(functions,
      {
          {"data", both, "Reads the training data, or its current batch, as arrays; or sets it.",
           model_data<training>},
          {"testdata", both, "As data, for the test data.", model_data<testing>},
          {"input", inputs, "A handle on the training inputs or their current batch; or sets them.",
           model_side<training, true>},
          {"testinput", inputs, "As input, for the test inputs.", model_side<testing, true>},
          {"target", targets, "As input, for the training targets.", model_side<training, false>},
          {"testtarget", targets, "As input, for the test targets.", model_side<testing, false>},
          {"datasize", "model", "The rows in the training data, or in its current batch.",
           model_data_size<training>, Access::reads},
          {"testsize", "model", "As datasize, for the test data.", model_data_size<testing>,
           Access::reads},
      });
}

}  // namespace kiln::api
