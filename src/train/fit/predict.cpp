#include "train/fit/predict.h"

#include <numeric>

#include "data/targets.h"
#include "tensor/memory.h"
#include "train/fit/objective.h"

namespace kiln::train {

const data::EncodingPointer& encoding_of(const Model& model) {
  if (!model.encoding) fail("the model has not been fitted to a table: call fit first");
  return model.encoding;
}

data::Inputs encoded_inputs(const Model& model, const data::Table& table) {
  const data::Roles& roles = encoding_of(model)->roles;
  const bool has_order = roles.looks_back() && table.rows() > 0;
  return {model.encoding, table, has_order ? data::Groups(table, roles) : data::Groups(),
          input_dtype(*model.module)};
}

void each_ready_batch(const data::Inputs& inputs, data::Rows rows,
                      c10::function_ref<void(data::Rows)> visit) {
  const int64_t size = inputs.evaluation_batch();
  std::vector<int32_t> batch;
  for (const int32_t row : rows) {
    if (inputs.is_ready(row)) batch.push_back(row);
    if (batch.empty() || (std::ssize(batch) < size && row != rows.back())) continue;
    visit(batch);
    batch.clear();
  }
}

std::vector<int32_t> all_rows(const data::Table& table) {
  std::vector<int32_t> rows = tensor::large_vector<int32_t>(table.rows());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

Tensor predict(const Model& model, const data::Table& table, bool probabilities) {
  return predict_rows(model, encoded_inputs(model, table), all_rows(table), probabilities);
}

Tensor predict_rows(const Model& model, const data::Inputs& inputs, data::Rows rows,
                    bool probabilities,
                    const std::function<void(data::Rows, const Tensor&)>& observe) {
  // Held, since a callback may replace the model's parts.
  const nn::ModulePointer module = model.module;
  const data::EncodingPointer kept = encoding_of(model);
  const data::Encoding& encoding = *kept;
  const std::array sizes{std::ssize(rows),
                         probabilities ? encoding.output_width() : encoding.prediction_width()};
  tensor::check_dense_fits(sizes, at::kDouble);
  Tensor result = at::full(sizes, NAN, at::kDouble);

  const nn::ForcedMode mode(false, false);
  int64_t position = 0;
  each_ready_batch(inputs, rows, [&](data::Rows batch) {
    const Tensor outputs = outputs_for(*module, encoding, inputs.gather(batch));
    const Tensor activated = data::transformed_rows(data::activate_row, encoding, outputs);
    const double* values = activated.const_data_ptr<double>();
    for (const int32_t ready : batch) {
      while (rows[position] != ready) ++position;
      double* target = result.mutable_data_ptr<double>() + position * sizes[1];
      probabilities ? void(std::copy_n(values, sizes[1], target))
                    : data::decide_row(encoding, values, target);
      values += activated.size(1);
    }
    if (observe) observe(batch, outputs);
  });
  return result;
}

}  // namespace kiln::train
