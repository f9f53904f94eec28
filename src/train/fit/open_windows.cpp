#include "train/fit/open_windows.h"

#include "tensor/memory.h"

namespace kiln::train {

OpenWindows::OpenWindows(data::EncodingPointer encoding, plan::Intern intern)
    : encoding_(std::move(encoding)),
      encoder_(std::make_shared<plan::RowEncoder>(encoding_, std::vector<double>(),
                                                  encoding_->roles.looks_back(), intern)) {}

OpenWindows::Extension::Extension(OpenWindows& windows, const data::Table& table)
    : windows_(windows),
      window_(windows.encoding_->roles.window.value_or(1)),
      floats_(windows.encoding_->input_width()),
      indices_(windows.encoding_->index_width()),
      key_types_(windows.key_types_) {
  const plan::RowEncoder& encoder = *windows.encoder_;
  std::vector<data::Column> columns;
  for (const char* name : encoder.names()) columns.push_back(table.column(name));
  tensor::check_dense_fits({table.rows(), 2 * (floats_ + indices_)}, at::kDouble);
  std::vector<double> numbers(encoder.observed());
  for (int64_t i = 0; i < table.rows(); ++i) {
    const plan::Row row{columns.data(), i, i};
    data::RowState state = encoder.read(row, numbers.data(), /*allows_nulls=*/false);
    Tail& tail = tail_for(row);
    state = encoder.follow(state, numbers.data(), tail.latest.data());
    if (state == data::RowState::usable) {
      ++tail.rows;
      tail.floats.resize(tail.rows * floats_);
      tail.indices.resize(tail.rows * indices_);
      encoder.write(row, numbers.data(), tail.floats.data() + (tail.rows - 1) * floats_,
                    tail.indices.data() + (tail.rows - 1) * indices_);
      if (tail.rows < window_) state = data::RowState::first;
    }
    row_windows_.push_back({state, &tail, tail.rows});
  }
}

OpenWindows::Tail& OpenWindows::Extension::tail_for(plan::Row row) {
  const plan::RowEncoder& encoder = *windows_.encoder_;
  const data::GroupKey key = encoder.group_of(row);
  encoder.check_key_types(row, key_types_);
  const auto [entry, is_new] = tails_.try_emplace(key);
  Tail& tail = entry->second;
  if (is_new) {
    const auto kept = windows_.tails_.find(key);
    tail = kept != windows_.tails_.end()
               ? kept->second
               : Tail{.latest = std::vector<double>(encoder.remembered(), NAN)};
  }
  const std::optional<plan::Time> time = encoder.time_of(row, /*allows_nulls=*/false);
  if (time && tail.time) {
    encoder.check_comparable(*tail.time, *time);
    if (time->ticks < tail.time->ticks) encoder.refuse_earlier_time(row);
  }
  tail.time = time;
  return tail;
}

Tensors OpenWindows::Extension::gather(data::Rows rows, at::ScalarType dtype) const {
  Tensors inputs;
  const auto add = [&]<class Item>(std::vector<Item> Tail::* items, int64_t width,
                                   at::ScalarType type) {
    if (width == 0) return;
    const std::array sizes{std::ssize(rows), window_, width};
    tensor::check_dense_fits(sizes, at::kDouble);
    const Tensor all = at::empty(sizes, c10::CppTypeToScalarType<Item>::value);
    Item* next = all.mutable_data_ptr<Item>();
    for (const int32_t row : rows) {
      const RowWindow& row_window = row_windows_[row];
      next = std::copy_n((row_window.tail->*items).data() + (row_window.end - window_) * width,
                         window_ * width, next);
    }
    inputs.push_back((windows_.encoding_->roles.window ? all : all.squeeze(1)).to(type));
  };
  add(&Tail::floats, floats_, dtype);
  add(&Tail::indices, indices_, at::kLong);
  return inputs;
}

void OpenWindows::Extension::commit() && {
  for (auto& [key, tail] : tails_) {
    tail.rows = std::min(tail.rows, window_ - 1);
    tail.floats = std::vector(tail.floats.end() - tail.rows * floats_, tail.floats.end());
    tail.indices = std::vector(tail.indices.end() - tail.rows * indices_, tail.indices.end());
    windows_.tails_[key] = std::move(tail);
  }
  windows_.key_types_ = std::move(key_types_);
}

}  // namespace kiln::train
