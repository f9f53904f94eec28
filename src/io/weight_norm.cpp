#include "io/weight_norm.h"

#include <map>
#include <set>

#include "tensor/memory.h"

namespace kiln::io {
namespace {

// The names of the magnitude and the direction, in each spelling.
std::array<std::pair<std::string, std::string>, 2> weight_norm_names(const std::string& weight) {
  const size_t last_part = weight.rfind('.') + 1;
  const std::string original =
      text(weight.substr(0, last_part), "parametrizations.", weight.substr(last_part), ".original");
  return {{{weight + "_g", weight + "_v"}, {original + "0", original + "1"}}};
}

// A magnitude is one number, or one for each slice along a single dimension. Other parametrizations
// use the same names, and their tensors must not be taken for these.
bool is_weight_norm(const Tensor& magnitude, const Tensor& direction) {
  for (const Tensor& part : {magnitude, direction}) {
    if (!part.is_floating_point() || part.layout() != at::kStrided) return false;
  }
  if (magnitude.dim() == 0) return true;
  const auto long_dimensions =
      std::ranges::count_if(magnitude.sizes(), [](int64_t size) { return size != 1; });
  return magnitude.dim() == direction.dim() && long_dimensions <= 1 &&
         at::is_expandable_to(magnitude.sizes(), direction.sizes());
}

Tensor normalised_weight(const Tensor& magnitude, const Tensor& direction) {
  const at::NoGradGuard no_gradients;
  check_fits_in_memory(2.0 * sizeof(double) * static_cast<double>(direction.numel()),
                       "a normalised weight");
  const Tensor wide = direction.to(at::kDouble);
  const Tensor norms = wide.square().sum_to_size(magnitude.sizes()).sqrt();
  const Tensor weight = wide * (magnitude / norms);
  return weight.to(at::promote_types(direction.scalar_type(), at::kFloat));
}

}  // namespace

NamedTensors with_weight_norms_applied(const NamedTensors& given, const NamedTensors& wanted) {
  std::map<std::string_view, Tensor> by_name;
  for (const auto& [name, tensor] : given) by_name.emplace(name, tensor);
  NamedTensors result;
  std::set<std::string> applied;
  for (const auto& entry : wanted) {
    if (by_name.contains(entry.name)) continue;
    for (const auto& [magnitude, direction] : weight_norm_names(entry.name)) {
      if (!by_name.contains(magnitude) || !by_name.contains(direction) ||
          !is_weight_norm(by_name.at(magnitude), by_name.at(direction))) {
        continue;
      }
      result.add(entry.name, normalised_weight(by_name.at(magnitude), by_name.at(direction)));
      applied.insert({magnitude, direction});
      break;
    }
  }
  for (const auto& [name, tensor] : given) {
    if (!applied.contains(name)) result.add(name, tensor);
  }
  return result;
}

}  // namespace kiln::io
