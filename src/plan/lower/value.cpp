#include "plan/lower/value.h"

namespace kiln::plan {

Dims Value::held_sizes() const {
  Dims result = sizes;
  if (is_streamed()) result[time_dim] = 1;
  return result;
}

int64_t Value::count() const { return c10::multiply_integers(held_sizes()); }

Dims Value::strides() const {
  Dims result(sizes.size());
  int64_t stride = 1;
  for (const int64_t dimension : std::views::reverse(order)) {
    result[dimension] = std::exchange(stride, stride * held(dimension));
  }
  result[batch_dim] = stride;
  return result;
}

bool Value::lies_as(const Dims& wanted) const {
  const auto matters =
      std::views::filter([this](int64_t dimension) { return held(dimension) > 1; });
  return std::ranges::equal(order | matters, wanted | matters);
}

Dims Value::ending_with(const Dims& last) const {
  Dims result = order;
  for (const int64_t dimension : last) {
    std::erase(result, dimension);
    result.push_back(dimension);
  }
  return result;
}

Dims Value::plain_order() const {
  Dims result;
  for (int64_t dimension = 0; dimension < rank(); ++dimension) {
    if (dimension != batch_dim) result.push_back(dimension);
  }
  return result;
}

Tensor Value::places() const {
  return at::arange(count(), at::kLong).as_strided(held_sizes(), strides());
}

Value value_of_size(Dims sizes, int64_t batch_dim) {
  Value value{.sizes = std::move(sizes), .batch_dim = batch_dim};
  value.sizes[batch_dim] = 1;
  value.order = value.plain_order();
  return value;
}

}  // namespace kiln::plan
