#include "args/inferable.h"

namespace kiln::args {
namespace {

// An atom or a list as before, with one long in place of another.
Value with_size_replaced(View value, std::vector<int64_t> sizes, int64_t from, int64_t to) {
  std::ranges::replace(sizes, from, to);
  return value.is_atom() ? k::integer(sizes.front()) : k::integers(sizes);
}

}  // namespace

Field inferable(Field field) {
  field.help += "; 0N to infer";
  field.read = [read = field.read](View value, Options& options, Objects& objects) {
    const auto sizes = value.integers();
    return sizes &&
           read(with_size_replaced(value, *sizes, kdb::null_long, unknown_size), options, objects);
  };
  field.write = [write = field.write](const Options& options) {
    const Value value = write(options);
    const auto sizes = value.view().integers().value_or(std::vector<int64_t>());
    return with_size_replaced(value, sizes, unknown_size, kdb::null_long);
  };
  return std::move(field).at_least(1);
}

}  // namespace kiln::args
