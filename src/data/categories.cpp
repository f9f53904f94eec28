#include "data/categories.h"

#include <charconv>

namespace kiln::data {
namespace {

double category_value(const std::string& name) {
  double value = 0;
  std::from_chars(name.data(), name.data() + name.size(), value);
  return value;
}

}  // namespace

bool category_precedes(Type type, const std::string& left, const std::string& right) {
  if (is_text(type)) return left < right;
  // Two longs may be one double.
  return std::pair(category_value(left), left) < std::pair(category_value(right), right);
}

int32_t category_position(const Field& field, const std::string& name) {
  const auto found = std::ranges::lower_bound(field.categories, name,
                                              std::bind_front(category_precedes, field.type));
  if (found == field.categories.end() || *found != name) return -1;
  return static_cast<int32_t>(found - field.categories.begin());
}

}  // namespace kiln::data
