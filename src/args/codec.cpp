#include "args/codec.h"

namespace kiln::args {

bool is_absent(View value) {
  if (const auto number = value.number()) return std::isnan(*number);
  return value.is_null() || value.is_empty_list() || value.symbol() == "";
}

bool is_dimension_argument(std::string_view name) {
  constexpr std::string_view names[] = {
      "dim",     "dims",      "dim0",  "dim1",  "dim2",      "dimsx",      "dimsy",  "start_dim",
      "end_dim", "dimension", "axis0", "axis1", "dims_self", "dims_other", "source", "destination"};
  return std::ranges::count(names, name) > 0;
}

void fail_mismatch(std::string_view name, std::string_view expected, View value, Objects& objects) {
  fail(name, " must be ", expected, ", got ", objects.describe(value));
}

}  // namespace kiln::args
