#include "data/targets.h"

#include "data/category_reader.h"
#include "tensor/memory.h"

namespace kiln::data {
namespace {

void check_target(const Encoding& encoding, const Field& field, const Table& table, int64_t row,
                  int64_t component, double number) {
  const Column& column = table.column(field.column);
  if (field.takes_log() && number <= 0) {
    fail("the target, ", table.name_of(column.name), ", has ", number, " at row ", row,
         ", which has no logarithm");
  }
  if (std::isnan(number) && flaw_at(column, row, component) != std::string_view("a null")) {
    fail("the target, ", table.name_of(column.name), ", has an infinity at row ", row);
  }
  if (encoding.is_binary() && (number < 0 || number > 1)) {
    fail("the loss needs targets from 0 to 1, and ", table.name_of(column.name), " has ", number,
         " at row ", row);
  }
}

}  // namespace

Targets::Targets(const Encoding& encoding, const Table& table, const Split& split,
                 at::ScalarType dtype)
    : unknown_(tensor::large_vector<uint8_t>(table.rows())) {
  const bool has_classes = encoding.has_only_classes();
  const std::array sizes{table.rows(), encoding.target_width()};
  tensor::check_dense_fits(sizes, at::kLong);
  values_ = at::empty(sizes, has_classes ? at::kLong : dtype);
  prefer_huge_pages(values_.mutable_data_ptr(), values_.nbytes());
  if (has_classes) {
    encode<int64_t>(encoding, table, split);
  } else {
    dtype == at::kDouble ? encode<double>(encoding, table, split)
                         : encode<float>(encoding, table, split);
  }
  if (const auto& name = encoding.roles.weight) {
    for (int64_t row = 0; row < table.rows(); ++row) {
      if (split.of(row) == Use::weightless) unknown_[row] = true;
    }
    read_weights(table, *name, encoding.mean_weight, dtype);
  }
}

template <class Number>
void Targets::encode(const Encoding& encoding, const Table& table, const Split& split) {
  const int64_t stride = values_.size(1);
  const int64_t rows = table.rows();
  Number* first = values_.mutable_data_ptr<Number>();
  std::vector<int32_t> nulls(encoding.roles.partial ? rows : 0);
  const auto note_null = [&](int64_t row) {
    if (nulls.empty() || ++nulls[row] == stride) unknown_[row] = true;
  };
  for (const Field& field : encoding.targets) {
    if (field.is_category()) {
      CategoryReader reader = CategoryReader::of_classes(field, table);
      for (int64_t row = 0; row < rows; ++row) {
        const int32_t position = reader.position_at(row);
        if (position < 0) note_null(row);
        const bool is_nan = position < 0 && std::is_floating_point_v<Number> && !nulls.empty();
        first[row * stride] =
            is_nan ? std::numeric_limits<Number>::quiet_NaN() : static_cast<Number>(position);
      }
      ++first;
      continue;
    }
    const Column& column = field.column_in(table);
    std::array<double, 512> block{};
    for (int64_t start = 0; start < rows; start += std::ssize(block)) {
      const auto numbers = std::span(block).first(std::min(std::ssize(block), rows - start));
      for (int64_t component = 0; component < field.numbers(); ++component) {
        const bool all_known = read_numbers(column, component, field.origin, start, numbers);
        const bool needs_checks = !all_known || encoding.is_binary() || field.takes_log();
        for (int64_t i = 0; needs_checks && i < std::ssize(numbers); ++i) {
          if (split.of(start + i) == Use::weightless) continue;
          if (std::isnan(numbers[i]) || numbers[i] <= 0 || numbers[i] > 1) {
            check_target(encoding, field, table, start + i, component, numbers[i]);
          }
          if (std::isnan(numbers[i])) note_null(start + i);
          if (field.takes_log()) numbers[i] = std::log(numbers[i]);
        }
        const double centre = field.centre(component);
        const double factor = 1 / field.deviation[component];
        for (int64_t i = 0; i < std::ssize(numbers); ++i) {
          first[(start + i) * stride + component] =
              static_cast<Number>((numbers[i] - centre) * factor);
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

void Targets::add_to_hash(Hasher& hasher, int64_t row) const {
  for (const Tensor* all : {&values_, &weights_}) {
    if (!all->defined()) continue;
    const size_t bytes = all->nbytes() / unknown_.size();
    hasher.add(static_cast<const char*>(all->const_data_ptr()) + row * bytes, bytes);
  }
}

Tensor picked_rows(const Tensor& all, Rows rows) {
  if (!all.defined()) return all;
  const Tensor indices =
      at::from_blob(const_cast<int32_t*>(rows.data()), {std::ssize(rows)}, at::kInt);
  return all.index_select(0, indices);
}

Tensor transformed_rows(void (*change)(const Encoding&, double*), const Encoding& encoding,
                        const Tensor& batch) {
  Tensor values = batch.detach().to(at::kCPU, at::kDouble, false, /*copy=*/true).contiguous();
  double* first = values.mutable_data_ptr<double>();
  for (int64_t row = 0; row < values.size(0); ++row) change(encoding, first + row * values.size(1));
  return values;
}

}  // namespace kiln::data
