#include "encoding/layout.h"

namespace kiln::data {

InputLayout::InputLayout(const Encoding& encoding)
    : fills_nulls(encoding.roles.nulls == "fill"),
      drops_nulls(encoding.roles.nulls == "drop"),
      refuses_nulls(encoding.roles.nulls == "error"),
      remembers(fills_nulls || std::ranges::any_of(encoding.features, &Field::takes_change)) {
  int64_t codes = 0;
  for (const Field& field : encoding.features) {
    features.push_back({&field, numbers, categories, floats, indices, codes});
    numbers += field.numbers();
    categories += field.is_category();
    floats += field.floats();
    if (field.method == Method::index) {
      ++indices;
      codes += field.codes();
    }
    for (size_t i = 0; i < field.mean.size(); ++i) {
      for_nulls.push_back(field.mean[i]);
      centres.push_back(field.is_ranked() ? 0 : field.centre(i));
      factors.push_back(field.is_ranked() ? 1 : 1 / field.deviation[i]);
    }
  }
}

}  // namespace kiln::data
