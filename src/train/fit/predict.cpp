#include "train/fit/predict.h"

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

Tensor predict(const Model& model, const data::Table& table, bool probabilities) {
  // Held, since a callback may replace the model's parts.
  const auto [module, kept] = std::pair(model.module, encoding_of(model));
  const data::Encoding& encoding = *kept;
  const data::Inputs inputs = encoded_inputs(model, table);
  const std::array sizes{table.rows(),
                         probabilities ? encoding.output_width() : encoding.prediction_width()};
  tensor::check_dense_fits(sizes, at::kDouble);
  Tensor result = at::full(sizes, NAN, at::kDouble);

  const nn::ForcedMode mode(false, false);
  const int64_t batch = inputs.evaluation_batch();
  std::vector<int32_t> rows;
  for (int32_t row = 0; row < table.rows(); ++row) {
    if (inputs.is_ready(row)) rows.push_back(row);
    if (rows.empty() || (std::ssize(rows) < batch && row + 1 < table.rows())) continue;
    const Tensor outputs = outputs_for(*module, encoding, inputs.gather(rows));
    const Tensor activated = data::rows_after(data::activate_row, encoding, outputs);
    const double* values = activated.const_data_ptr<double>();
    for (const int32_t ready : rows) {
      double* target = result.mutable_data_ptr<double>() + ready * sizes[1];
      probabilities ? void(std::copy_n(values, sizes[1], target))
                    : data::decide_row(encoding, values, target);
      values += activated.size(1);
    }
    rows.clear();
  }
  return result;
}

}  // namespace kiln::train
