#include "nn/inferred_size.h"

namespace kiln::nn {
namespace {

// An atom or a list as before, with one long in place of another.
k::Value with_size_replaced(k::View value, std::vector<int64_t> sizes, int64_t from, int64_t to) {
  std::ranges::replace(sizes, from, to);
  return value.is_atom() ? k::integer(sizes.front()) : k::integers(sizes);
}

}  // namespace

args::Field inferable(args::Field field) {
  field.help += "; 0N to infer";
  field.read = [read = field.read](k::View value, args::Options& options, args::Objects& objects) {
    const auto sizes = value.integers();
    return sizes &&
           read(with_size_replaced(value, *sizes, kdb::null_long, unknown_size), options, objects);
  };
  field.write = [write = field.write](const args::Options& options) {
    const k::Value value = write(options);
    const auto sizes = value.view().integers().value_or(std::vector<int64_t>());
    return with_size_replaced(value, sizes, unknown_size, kdb::null_long);
  };
  return std::move(field).at_least(1);
}

}  // namespace kiln::nn
