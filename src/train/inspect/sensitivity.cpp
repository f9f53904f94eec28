#include "train/inspect/sensitivity.h"

#include <torch/csrc/autograd/autograd.h>

#include "data/slopes.h"
#include "data/targets.h"
#include "encoding/categories.h"
#include "tensor/memory.h"
#include "train/fit/objective.h"
#include "train/fit/predict.h"

namespace kiln::train {
namespace {

constexpr int64_t most_outputs = 256;

// "ret", "side_B", "ret_q10", "book_2"
std::vector<std::string> output_names(const data::Encoding& encoding) {
  std::vector<std::string> names;
  const std::vector<data::Field>& results = encoding.predicted();
  const auto each = static_cast<size_t>(encoding.outputs_per_number());
  for (size_t first = 0; first < results.size(); first += each) {
    const data::Field& target = results[first];
    if (encoding.output == data::Output::class_scores) {
      for (const std::string& name : target.categories) {
        names.push_back((results.size() > 1 ? target.column + '_' : "") +
                        data::category_label(target.type, name));
      }
      continue;
    }
    for (int64_t place = 0; place < std::max<int64_t>(target.width, 1); ++place) {
      for (size_t i = first; i < first + each; ++i) {
        names.push_back(results[i].column + (target.width > 0 ? text('_', place) : ""));
      }
    }
  }
  return names;
}

// The Jacobian of data::activate_row, as batch x activated value x output. The activation is smooth
// and in doubles, so central differences are good to about nine digits.
Tensor activation_slopes(const data::Encoding& encoding, const Tensor& outputs) {
  constexpr double step = 0x1p-17;
  const Tensor centre = outputs.detach().to(at::kCPU, at::kDouble);
  Tensors slopes;
  for (const Tensor& shift : (at::eye(outputs.size(1), at::kDouble) * step).unbind()) {
    slopes.push_back((data::transformed_rows(data::activate_row, encoding, centre + shift) -
                      data::transformed_rows(data::activate_row, encoding, centre - shift)) /
                     (2 * step));
  }
  return at::stack(slopes, 2);
}

// A feature's offset among the encoded floats, and its column's offset among the results.
struct Route {
  const data::Field* field;
  int64_t first_float, first_result;
  Tensor slopes;
};

std::vector<Route> routes_of(const data::Encoding& encoding, const data::Table& table,
                             std::vector<data::Field>& columns) {
  std::vector<Route> routes;
  int64_t first_result = 0, results = 0;
  for (const data::FeatureLayout& feature : data::InputLayout(encoding).features) {
    const data::Field& field = *feature.field;
    if (!field.is_category()) {
      // A column's fields are neighbours.
      if (columns.empty() || columns.back().column != field.column) {
        columns.push_back({.column = field.column, .width = field.width});
        first_result = std::exchange(results, results + std::max<int64_t>(field.width, 1));
      }
      routes.push_back(
          {&field, feature.first_float, first_result, encoding_slopes(encoding, field, table)});
    }
  }
  if (routes.empty()) fail("the model's features are all categories, which have no derivatives");
  return routes;
}

// The chain rule: from the gradient for the encoded floats to that for the columns' own values.
Tensor by_column(const Tensor& gradient, const std::vector<Route>& routes, data::Rows rows,
                 int64_t width) {
  Tensor result = at::zeros({gradient.size(0), width}, at::kDouble);
  for (const auto& [field, first_float, first_result, slopes] : routes) {
    Tensor own =
        gradient.narrow(1, first_float, field->numbers()) * data::picked_rows(slopes, rows);
    if (field->is_calendar()) own = own.sum(1, /*keepdim=*/true);
    result.narrow(1, first_result, own.size(1)).add_(own);
  }
  return result;
}

}  // namespace

Sensitivities sensitivities(const Model& model, const data::Table& table) {
  const nn::ModulePointer module = model.module;
  const data::EncodingPointer kept = encoding_of(model);
  const data::Encoding& encoding = *kept;
  if (encoding.output_width() > most_outputs) {
    fail("the model has ", encoding.output_width(), " outputs, which is past the limit of ",
         most_outputs);
  }
  const data::Inputs inputs = encoded_inputs(model, table);
  Sensitivities result{.outputs = output_names(encoding)};
  const std::vector<Route> routes = routes_of(encoding, table, result.columns);
  const int64_t width =
      routes.back().first_result + std::max<int64_t>(routes.back().field->width, 1);
  const std::array sizes{encoding.output_width(), table.rows(), width};
  tensor::check_dense_fits(sizes, at::kDouble);
  result.derivatives = at::full(sizes, NAN, at::kDouble).unbind();

  const nn::ForcedMode mode(false, true);
  each_ready_batch(inputs, all_rows(table), [&](data::Rows rows) {
    Tensors given = inputs.gather(rows);
    const Tensor floats = given.front().requires_grad_();
    given.front() = floats.clone();  // a module may overwrite its input
    const Tensor outputs = outputs_for(*module, encoding, given);
    if (!outputs.requires_grad()) fail("the network's outputs cannot be differentiated");
    const Tensor slopes = activation_slopes(encoding, outputs);
    const Tensor places = at::tensor(std::vector<int64_t>(rows.begin(), rows.end()), at::kLong);
    for (int64_t i = 0; i < outputs.size(1); ++i) {
      // The rows of a batch are independent, so one backward pass serves them all.
      Tensor gradient =
          torch::autograd::grad({outputs}, {floats}, {slopes.select(1, i).to(outputs.options())},
                                /*retain_graph=*/true, false, /*allow_unused=*/true)[0];
      if (!gradient.defined()) gradient = at::zeros_like(floats);
      if (encoding.roles.window) gradient = gradient.select(1, -1);
      result.derivatives[i].index_copy_(0, places,
                                        by_column(gradient.to(at::kDouble), routes, rows, width));
    }
  });
  return result;
}

}  // namespace kiln::train
