#include "data/inputs.h"

#include <numeric>

#include "data/category_reader.h"
#include "kernels/kernels.h"
#include "tensor/memory.h"

namespace kiln::data {
namespace {

// Scales the reader's block and turns it into rows.
void write_as_rows(FeatureReader& reader, const InputLayout& layout, float* target) {
  runtime::kernels().scale_into_rows(reader.numbers(0).data(), reader.stride(), reader.size(),
                                     layout.numbers, layout.centres.data(), layout.factors.data(),
                                     target);
}

void write_as_rows(FeatureReader& reader, const InputLayout& layout, double* target) {
  for (int64_t row = 0; row < reader.size(); ++row) {
    for (int64_t component = 0; component < layout.numbers; ++component) {
      *target++ =
          (reader.numbers(component)[row] - layout.centres[component]) * layout.factors[component];
    }
  }
}

}  // namespace

Inputs::Inputs(EncodingPointer encoding, const Table& table, const Groups& groups,
               at::ScalarType dtype)
    : encoding_(std::move(encoding)),
      layout_(*encoding_),
      states_(tensor::large_vector<RowState>(table.rows())) {
  FeatureReader reader(*encoding_, table, groups);
  tensor::check_dense_fits({table.rows(), reader.components()}, dtype);
  numbers_ = at::empty({table.rows(), reader.components()}, dtype);
  prefer_huge_pages(numbers_.mutable_data_ptr(), numbers_.nbytes());
  dtype == at::kDouble ? encode_numbers<double>(reader) : encode_numbers<float>(reader);
  encode_categories(table);
  if (encoding_->roles.window) sort_by_group(groups);
}

template <class Number>
void Inputs::encode_numbers(FeatureReader& reader) {
  Number* target = numbers_.mutable_data_ptr<Number>();
  for (; reader.next(); target += reader.size() * reader.components()) {
    if (!reader.is_clean()) {
      const auto is_null = [](double number) { return std::isnan(number); };
      for (int64_t component = 0; component < reader.components(); ++component) {
        std::ranges::replace_if(reader.numbers(component), is_null, layout_.for_nulls[component]);
      }
      for (int64_t i = 0; i < reader.size(); ++i) states_[reader.first_row() + i] = reader.state(i);
    }
    for (const FeatureLayout& feature : layout_.features) {
      const Field& field = *feature.field;
      if (field.constants.empty() && !field.is_ranked()) continue;
      for (int64_t i = 0; i < field.numbers(); ++i) {
        const std::span<double> numbers = reader.numbers(feature.first_number + i);
        if (field.is_constant(i)) std::ranges::fill(numbers, field.constants[i]);
        if (!field.is_ranked()) continue;
        for (double& number : numbers) number = field.encoded(i, number);
      }
    }
    write_as_rows(reader, layout_, target);
  }
}

void Inputs::encode_categories(const Table& table) {
  const int64_t width = layout_.categories;
  codes_ = tensor::large_vector<int32_t>(table.rows() * width);
  for (const FeatureLayout& feature : layout_.features) {
    if (!feature.field->is_category()) continue;
    CategoryReader reader(*feature.field, table);
    const int32_t constant = feature.field->constant_code.value_or(-1);
    for (int64_t row = 0; row < table.rows(); ++row) {
      codes_[row * width + feature.category] =
          constant >= 0 ? constant : reader.position_at(row) + 1;
    }
  }
}

// A counting sort by group. A row whose window would reach before its group is not ready.
void Inputs::sort_by_group(const Groups& groups) {
  const auto rows = static_cast<int32_t>(states_.size());
  std::vector<int32_t> starts(groups.count() + 1);
  for (int32_t row = 0; row < rows; ++row) starts[groups.of(row) + 1] += is_ready(row);
  const auto is_short = [&](int32_t count) { return count > 0 && count < encoding_->roles.window; };
  short_groups_ = std::ranges::count_if(starts, is_short);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  rows_by_group_ = tensor::large_vector<int32_t>(starts.back());
  positions_ = tensor::large_vector<int32_t>(rows);
  std::vector<int32_t> next = starts;
  for (int32_t row = 0; row < rows; ++row) {
    if (!is_ready(row)) continue;
    const int32_t group = groups.of(row);
    positions_[row] = next[group]++;
    rows_by_group_[positions_[row]] = row;
    if (next[group] - starts[group] < encoding_->roles.window) states_[row] = RowState::too_early;
  }
}

Rows Inputs::window_of(const int32_t& row) const {
  const std::optional<int64_t> window = encoding_->roles.window;
  return window ? Rows(rows_by_group_).subspan(positions_[row] + 1 - *window, *window)
                : Rows(&row, 1);
}

template <class Number>
void Inputs::gather_floats(Rows rows, Number* target) const {
  const Number* numbers = numbers_.const_data_ptr<Number>();
  const int64_t stride = layout_.numbers;
  const bool has_onehot = layout_.floats > stride;
  for (const int32_t& end : rows) {
    for (const int64_t row : window_of(end)) {
      const Number* source = numbers + row * stride;
      if (!has_onehot) {
        target = std::copy_n(source, stride, target);
        continue;
      }
      const int32_t* codes = codes_.data() + row * layout_.categories;
      for (const FeatureLayout& feature : layout_.features) {
        const Field& field = *feature.field;
        Number* floats = target + feature.first_float;
        std::copy_n(source + feature.first_number, field.mean.size(), floats);
        if (field.method != Method::onehot) continue;
        std::fill_n(floats, field.codes(), 0);
        floats[codes[feature.category]] = 1;
      }
      target += layout_.floats;
    }
  }
}

void Inputs::gather_indices(Rows rows, int64_t* target) const {
  for (const int32_t& end : rows) {
    for (const int64_t row : window_of(end)) {
      const int32_t* codes = codes_.data() + row * layout_.categories;
      for (const FeatureLayout& feature : layout_.features) {
        if (feature.field->method != Method::index) continue;
        target[feature.index] = feature.first_code + codes[feature.category];
      }
      target += layout_.indices;
    }
  }
}

// Shuffled rows are each a miss in the cache, and this lets the misses overlap.
void Inputs::fetch_ahead(Rows rows) const {
  if (!positions_.empty()) {
    for (const int32_t row : rows) __builtin_prefetch(&positions_[row]);
    for (const int32_t& row : rows) __builtin_prefetch(window_of(row).data());
  }
  const auto* numbers = static_cast<const char*>(numbers_.const_data_ptr());
  const int64_t bytes = numbers_.size(1) * numbers_.element_size();
  if (bytes == 0) return;
  for (const int32_t& end : rows) {
    for (const int64_t row : window_of(end)) {
      __builtin_prefetch(numbers + row * bytes, 0, 2);
      __builtin_prefetch(numbers + (row + 1) * bytes - 1, 0, 2);
    }
  }
}

Tensors Inputs::gather(Rows rows) const {
  fetch_ahead(rows);
  Tensors inputs;
  const auto allocate = [&](int64_t width, at::ScalarType dtype) -> Tensor& {
    at::DimVector sizes{std::ssize(rows)};
    if (const auto window = encoding_->roles.window) sizes.push_back(*window);
    sizes.push_back(width);
    tensor::check_dense_fits(sizes, dtype);
    return inputs.emplace_back(at::empty(sizes, dtype));
  };
  if (const int64_t width = layout_.floats) {
    const Tensor& floats = allocate(width, numbers_.scalar_type());
    floats.scalar_type() == at::kDouble ? gather_floats(rows, floats.mutable_data_ptr<double>())
                                        : gather_floats(rows, floats.mutable_data_ptr<float>());
  }
  if (const int64_t width = layout_.indices) {
    gather_indices(rows, allocate(width, at::kLong).mutable_data_ptr<int64_t>());
  }
  return inputs;
}

Tensors Inputs::gather_with_unseen(Rows rows, double probability) const {
  Tensors inputs = gather(rows);
  if (layout_.categories == 0) return inputs;
  const Tensor draws = at::rand({layout_.categories, std::ssize(rows)}, at::kFloat);
  const float* draw = draws.const_data_ptr<float>();
  const int64_t steps = encoding_->roles.window.value_or(1), indices = layout_.indices;
  for (const FeatureLayout& feature : layout_.features) {
    const Field& field = *feature.field;
    // If a rare category were always shown, the network would memorise its rows.
    const auto learnt_from = static_cast<double>(encoding_->training_rows);
    const double rarity = learnt_from > 0 ? static_cast<double>(field.codes()) / learnt_from : 0;
    const double share = std::max(probability, std::min(4 * rarity, 0.5));
    for (int64_t i = 0; field.is_category() && i < std::ssize(rows); ++i) {
      if (*draw++ >= share || field.constant_code) continue;
      if (field.method == Method::onehot) {
        const Tensor slots = inputs.front()[i].narrow(-1, feature.first_float, field.codes());
        slots.zero_().select(-1, 0).fill_(1);
        continue;
      }
      int64_t* window = inputs.back().mutable_data_ptr<int64_t>() + i * steps * indices;
      for (int64_t step = 0; step < steps; ++step) {
        window[step * indices + feature.index] = feature.first_code;
      }
    }
  }
  return inputs;
}

Inputs Inputs::with_shuffled(const std::string& column, const at::Generator& generator) const {
  std::vector<int64_t> rows(rows_by_group_.begin(), rows_by_group_.end());
  for (int64_t row = 0; !encoding_->roles.window && row < std::ssize(states_); ++row) {
    if (is_ready(row)) rows.push_back(row);
  }
  const Tensor targets = at::tensor(rows, at::kLong);
  const Tensor sources =
      targets.index_select(0, at::randperm(std::ssize(rows), generator, at::kLong));
  Inputs copy = *this;
  copy.numbers_ = numbers_.clone();
  const Tensor codes =
      at::from_blob(copy.codes_.data(), {std::ssize(states_), layout_.categories}, at::kInt);
  for (const FeatureLayout& feature : layout_.features) {
    const Field& field = *feature.field;
    if (field.column != column) continue;
    const Tensor own = field.is_category()
                           ? codes.narrow(1, feature.category, 1)
                           : copy.numbers_.narrow(1, feature.first_number, field.numbers());
    own.index_copy_(0, targets, own.index_select(0, sources));
  }
  return copy;
}

void Inputs::add_to_hash(Hasher& hasher, int64_t row) const {
  const size_t bytes = numbers_.size(1) * numbers_.element_size();
  hasher.add(static_cast<const char*>(numbers_.const_data_ptr()) + row * bytes, bytes);
  hasher.add(codes_.data() + row * layout_.categories, layout_.categories * sizeof(int32_t));
}

int64_t Inputs::evaluation_batch() const {
  const int64_t width = layout_.floats + layout_.indices;
  return std::clamp<int64_t>((1 << 20) / (width * encoding_->roles.window.value_or(1)), 1, 1024);
}

}  // namespace kiln::data
