#include "io/key_matching.h"

#include <set>

namespace kiln::io {
namespace {

std::string renamed_key(const std::string& key, const Renaming& renaming) {
  // Of the prefixes of one name, the longest sorts last.
  for (const auto& [from, to] : renaming | std::views::reverse) {
    if (!lies_under(key, from)) continue;
    if (key == from) return to;
    return nn::dotted(to, key.substr(from.empty() ? 0 : from.size() + 1));
  }
  return key;
}

const char* weight_problem(const Tensor& own, const Tensor& given) {
  // Early PyTorch had no scalars, and saved them as lists of one.
  const bool old_scalar = own.dim() == 0 && given.dim() == 1 && given.numel() == 1;
  if (own.sizes() != given.sizes() && !old_scalar) return "shape";
  const bool alike = own.is_floating_point() == given.is_floating_point() &&
                     own.is_complex() == given.is_complex();
  return alike ? "" : "dtype";
}

}  // namespace

bool lies_under(std::string_view name, std::string_view prefix) {
  return prefix.empty() || name == prefix ||
         (name.starts_with(prefix) && name[prefix.size()] == '.');
}

std::string without_final_dot(std::string prefix) {
  if (prefix.ends_with('.')) prefix.pop_back();
  return prefix;
}

NamedTensors renamed(const NamedTensors& tensors, const Renaming& renaming) {
  NamedTensors result;
  std::map<std::string, std::string> sources;
  for (const auto& [key, tensor] : tensors) {
    const auto [place, is_new] = sources.emplace(renamed_key(key, renaming), key);
    if (!is_new) fail("rename turns both ", place->second, " and ", key, " into ", place->first);
    if (tensor.defined()) result.add(place->first, tensor);
  }
  return result;
}

NamedTensors state_dict(nn::Module& module) {
  NamedTensors all = module.collect(&nn::Module::parameters, /*aliases=*/true);
  for (const auto& [name, tensor] : module.collect(&nn::Module::buffers, /*aliases=*/true)) {
    all.add(name, tensor);
  }
  return all;
}

std::vector<WeightPair> pair_weights(const NamedTensors& own, const NamedTensors& given) {
  std::map<std::string_view, Tensor> unused;
  for (const auto& [key, tensor] : given) unused.emplace(key, tensor);
  // The safetensors library keeps only one name of a tied weight.
  std::set<const void*> supplied;
  for (const auto& [key, tensor] : own) {
    if (unused.contains(key)) supplied.insert(tensor.unsafeGetTensorImpl());
  }

  std::vector<WeightPair> pairs;
  for (const auto& [key, tensor] : own) {
    if (const auto found = unused.extract(key)) {
      pairs.push_back({key, weight_problem(tensor, found.mapped()), tensor, found.mapped()});
    } else if (!supplied.contains(tensor.unsafeGetTensorImpl()) &&
               !("." + key).ends_with(".num_batches_tracked")) {
      pairs.push_back({key, "missing", tensor, {}});
    }
  }
  for (const auto& [key, tensor] : given) {
    if (unused.contains(key)) pairs.push_back({key, "extra", {}, tensor});
  }
  return pairs;
}

}  // namespace kiln::io
