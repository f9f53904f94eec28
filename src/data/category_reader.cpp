#include "data/category_reader.h"

namespace kiln::data {

CategoryReader CategoryReader::of_classes(const Field& target, const Table& table) {
  CategoryReader reader(target, table);
  for (int32_t position = 0; const std::string& name : target.categories) {
    reader.classes_.emplace(name, position++);
  }
  return reader;
}

int32_t CategoryReader::position_of(const std::string& name) const {
  if (classes_.empty()) return category_position(field_, name);
  const auto found = classes_.find(name);
  return found == classes_.end() ? -1 : found->second;
}

}  // namespace kiln::data
