#include "data/targets.h"

#include "data/categories.h"
#include "tensor/memory.h"

namespace kiln::data {
namespace {

void check_target(const Encoding& encoding, const Table& table, const Column& column, int64_t row,
                  int64_t place, double number) {
  if (std::isnan(number) && flaw_at(column, row, place) != std::string_view("a null")) {
    fail("the target, ", table.name_of(column.name), ", has an infinity at row ", row);
  }
  if (encoding.is_binary() && (number < 0 || number > 1)) {
    fail("the loss needs targets from 0 to 1, and ", table.name_of(column.name), " has ", number,
         " at row ", row);
  }
}

}  // namespace

const Column& weight_column(const Table& table, const std::string& name) {
  const Column& column = table.column(name);
  if (column.width > 0 || !is_number(column.type)) {
    fail("weight needs a number in each row, and ", table.name_of(name), " has none");
  }
  return column;
}

Targets::Targets(const Encoding& encoding, const Table& table, at::ScalarType dtype)
    : unknown_(tensor::large_vector<uint8_t>(table.rows())) {
  const bool has_classes = encoding.output == Output::class_scores;
  const std::array sizes{table.rows(),
                         has_classes ? std::ssize(encoding.targets) : encoding.output_width()};
  tensor::check_dense_fits(sizes, at::kLong);
  values_ = at::empty(sizes, has_classes ? at::kLong : dtype);
  tensor::prefer_huge_pages(values_.mutable_data_ptr(), values_.nbytes());
  if (has_classes) {
    encode<int64_t>(encoding, table);
  } else {
    dtype == at::kDouble ? encode<double>(encoding, table) : encode<float>(encoding, table);
  }
  if (const auto& name = encoding.roles.weight) {
    read_weights(table, *name, encoding.mean_weight, dtype);
  }
}

template <class Number>
void Targets::encode(const Encoding& encoding, const Table& table) {
  const int64_t stride = values_.size(1);
  const int64_t rows = table.rows();
  Number* first = values_.mutable_data_ptr<Number>();
  for (const Field& field : encoding.targets) {
    if (field.is_category()) {
      CategoryReader reader(field, table);
      for (int64_t row = 0; row < rows; ++row) {
        const int32_t position = reader.position_at(row);
        if (position < 0) unknown_[row] = true;
        first[row * stride] = static_cast<Number>(position);
      }
      ++first;
      continue;
    }
    const Column& column = field.column_in(table);
    std::array<double, 512> block{};
    for (int64_t start = 0; start < rows; start += std::ssize(block)) {
      const auto numbers = std::span(block).first(std::min(std::ssize(block), rows - start));
      for (int64_t place = 0; place < field.numbers(); ++place) {
        const bool all_known = read_numbers(column, place, field.origin, start, numbers);
        for (int64_t i = 0; (!all_known || encoding.is_binary()) && i < std::ssize(numbers); ++i) {
          check_target(encoding, table, column, start + i, place, numbers[i]);
          if (std::isnan(numbers[i])) unknown_[start + i] = true;
        }
        const double centre = field.centre(place);
        const double factor = 1 / field.deviation[place];
        for (int64_t i = 0; i < std::ssize(numbers); ++i) {
          first[(start + i) * stride + place] = static_cast<Number>((numbers[i] - centre) * factor);
        }
      }
    }
    first += field.numbers();
  }
}

void Targets::read_weights(const Table& table, const std::string& name, double mean,
                           at::ScalarType dtype) {
  const Column& column = weight_column(table, name);
  const Tensor weights = at::empty({table.rows()}, at::kDouble);
  const std::span<double> numbers(weights.mutable_data_ptr<double>(), table.rows());
  read_numbers(column, 0, 0, 0, numbers);
  for (int64_t row = 0; row < table.rows(); ++row) {
    if (numbers[row] >= 0 || !is_known(row)) continue;
    fail("the weight, ", table.name_of(name), ", has ",
         std::isnan(numbers[row]) ? flaw_at(column, row, 0) : "a negative value", " at row ", row);
  }
  weights_ = weights.div_(mean).to(dtype);
}

Tensor Targets::picked_rows(const Tensor& all, Rows rows) {
  const Tensor indices =
      at::from_blob(const_cast<int32_t*>(rows.data()), {std::ssize(rows)}, at::kInt);
  return all.index_select(0, indices);
}

Tensor unscaled(const Encoding& encoding, const Tensor& encoded) {
  Tensor values = encoded.detach().to(at::kCPU, at::kDouble, false, /*copy=*/true).contiguous();
  if (encoding.output != Output::value) return values;
  double* number = values.mutable_data_ptr<double>();
  for (int64_t row = 0; row < values.size(0); ++row) {
    for (const Field& target : encoding.targets) {
      for (int64_t place = 0; place < target.numbers(); ++place, ++number) {
        *number = *number * target.deviation[place] + target.centre(place);
      }
    }
  }
  return values;
}

Tensor activated(const Encoding& encoding, const Tensor& outputs) {
  Tensor values = unscaled(encoding, outputs);
  if (encoding.output == Output::log_value) values.exp_();
  if (encoding.output == Output::logit) values.sigmoid_();
  if (encoding.output != Output::class_scores) return values;
  int64_t first = 0;
  for (const Field& target : encoding.targets) {
    const Tensor scores = values.narrow(1, first, encoding.outputs(target));
    scores.copy_(scores.softmax(1));
    first += scores.size(1);
  }
  return values;
}

Tensor decided(const Encoding& encoding, const Tensor& outputs) {
  Tensor values = activated(encoding, outputs);
  if (std::ranges::none_of(encoding.targets, &Field::is_category)) return values;
  Tensors parts;
  int64_t first = 0;
  for (const Field& target : encoding.targets) {
    Tensor part = values.narrow(1, first, encoding.outputs(target));
    first += part.size(1);
    if (target.is_category()) {
      const Tensor choice = encoding.is_binary() ? part > 0.5 : part.argmax(1, /*keepdim=*/true);
      part = choice.to(at::kDouble).masked_fill_(part.isnan().any(1, /*keepdim=*/true), NAN);
    }
    parts.push_back(std::move(part));
  }
  return at::cat(parts, 1);
}

}  // namespace kiln::data
