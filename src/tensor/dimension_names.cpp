#include "tensor/dimension_names.h"

#include "base/error.h"
#include "k/items.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::tensor {
namespace {

void check_distinct_names(const Names& names) {
  check_sizes(std::vector<int64_t>(names.size()));
  for (const std::string& name : names) {
    if (name.empty()) continue;
    if (std::ranges::count(names, name) > 1) fail("the name `", name, " comes twice");
    // Sum(x;`float) could not be told from a sum over that dimension.
    if (dtype_named(name)) fail("`", name, " is a dtype, so it cannot name a dimension");
  }
}

}  // namespace

std::string names_text(const Names& names) { return "`" + joined(names, "`"); }

Names names_or_wildcards(const Tensor& tensor) {
  const Names& names = names_of(tensor);
  return names.empty() ? Names(tensor.dim()) : names;
}

void check_names(const Tensor& tensor, const Names& names) {
  if (tensor.layout() != at::kStrided) fail("a sparse tensor cannot have names");
  if (std::ssize(names) != tensor.dim()) {
    fail(shape_text(tensor.sizes()), " needs ", counted(tensor.dim(), "name"), ", got ",
         names.size());
  }
  check_distinct_names(names);
}

void check_receives(const Tensor& output, const Names& names) {
  const Names& own = names_of(output);
  if (own.empty() || own == names || std::ranges::all_of(names, &std::string::empty)) return;
  fail("the result has the names ", names_text(names), ", and would be written over ",
       names_text(own));
}

Names unified(const Names& first, const Names& second) {
  const auto disagree = [&](const auto&... reason) {
    fail("the names ", names_text(first), " and ", names_text(second),
         " do not match: ", reason...);
  };
  Names result = first.size() >= second.size() ? first : second;
  const Names& shorter = first.size() >= second.size() ? second : first;
  auto own = result.end() - std::ssize(shorter);
  for (const std::string& other : shorter) {
    if (own->empty()) *own = other;
    if (!other.empty() && other != *own) disagree("`", *own, " meets `", other);
    ++own;
  }
  for (const std::string& name : result) {
    if (name.empty() || std::ranges::count(result, name) == 1) continue;
    disagree("`", name, " is at different places from the right");
  }
  return result;
}

std::optional<std::vector<int64_t>> dimension_indices(const Tensor& tensor, k::View value) {
  const Names& names = names_of(tensor);
  if (names.empty() || value.count() > static_cast<int64_t>(max_dimensions)) return std::nullopt;
  if (!value.symbols() && !value.is_general_list()) return std::nullopt;
  std::vector<int64_t> indices;
  for (const k::View item : k::Items(value)) {
    const auto name = item.symbol();
    if (const auto index = item.integer(); index && index != kdb::null_long) {
      indices.push_back(*index);
    } else if (!name || name->empty() || dtype_named(*name)) {
      return std::nullopt;
    } else if (const auto found = std::ranges::find(names, *name); found != names.end()) {
      indices.push_back(found - names.end());
    } else {
      fail("there is no dimension `", *name, " among ", names_text(names));
    }
  }
  return indices.empty() ? std::nullopt : std::optional(indices);
}

Tensor aligned(const Tensor& tensor, const Names& order) {
  check_distinct_names(order);
  if (std::ranges::count(order, "")) fail("the order cannot hold a wildcard");
  const Names names = names_or_wildcards(tensor);
  for (const std::string& name : names) {
    if (name.empty()) fail("every dimension must have a name, got ", names_text(names));
    if (!std::ranges::count(order, name)) fail("`", name, " is missing from ", names_text(order));
  }
  Tensor view = tensor;
  std::vector<int64_t> positions;
  for (const std::string& name : order) {
    const auto found = std::ranges::find(names, name);
    positions.push_back(found == names.end() ? view.dim() : found - names.begin());
    if (found == names.end()) view = view.unsqueeze(-1);
  }
  return with_names(view.permute(positions), order);
}

}  // namespace kiln::tensor
