#include "io/load_into.h"

#include <ATen/MemoryOverlap.h>

#include <set>

#include "io/weight_norm.h"
#include "nn/size_inference.h"
#include "tensor/dtype.h"
#include "tensor/linked.h"

namespace kiln::io {
namespace {

bool is_allowed(const LoadIntoOptions& options, const WeightPair& pair) {
  if (pair.problem != "missing" && pair.problem != "extra") return pair.problem.empty();
  const AllowedKeys& allowed = pair.problem == "missing" ? options.missing : options.extra;
  if (const bool* all = std::get_if<bool>(&allowed)) return *all;
  return std::ranges::any_of(std::get<1>(allowed), [&](const std::string& prefix) {
    return lies_under(pair.key, without_final_dot(prefix));
  });
}

std::string weight_pair_text(const WeightPair& pair) {
  constexpr size_t longest = 60;
  std::string words = pair.key.size() > longest ? pair.key.substr(0, longest) + ".." : pair.key;
  if (pair.problem == "shape") {
    words += text(" is ", tensor::shape_text(pair.given.sizes()), " for ",
                  tensor::shape_text(pair.own.sizes()));
  } else if (pair.problem == "dtype") {
    words += text(" is ", tensor::dtype_of(pair.given.scalar_type()).name, " for ",
                  tensor::dtype_of(pair.own.scalar_type()).name);
  }
  return words;
}

void check_weights_fit(const std::vector<WeightPair>& pairs, const LoadIntoOptions& options,
                       const Path& path) {
  constexpr size_t most_shown = 3;
  constexpr std::pair<const char*, const char*> problems[] = {
      {"missing", "missing"}, {"extra", "extra"}, {"shape", "mis-shaped"}, {"dtype", "mistyped"}};
  std::vector<std::string> parts;
  for (const auto& [problem, adjective] : problems) {
    std::vector<std::string> shown;
    size_t count = 0;
    for (const WeightPair& pair : pairs) {
      if (pair.problem != problem || is_allowed(options, pair)) continue;
      if (++count <= most_shown) shown.push_back(weight_pair_text(pair));
    }
    if (count > most_shown) shown.emplace_back("..");
    if (count > 0) parts.push_back(text(count, " ", adjective, " (", joined(shown, ", "), ")"));
  }
  if (!parts.empty()) {
    fail("the keys of ", path.string(), " do not fit: ", joined(parts, "; "),
         "; the option check lists them all");
  }
  if (!pairs.empty() && std::ranges::none_of(pairs, &std::string::empty, &WeightPair::problem)) {
    fail("no key of ", path.string(), " is one of the module's; see the option rename");
  }
}

// All that can fail comes before the first copy.
void copy_paired_weights(const std::vector<WeightPair>& pairs) {
  const at::NoGradGuard no_gradients;
  std::vector<std::pair<Tensor, Tensor>> copies;
  for (const auto& [key, problem, own, given] : pairs) {
    if (!problem.empty()) continue;
    if (own.is_sparse() || at::has_internal_overlap(own) == at::MemOverlap::Yes) {
      fail("the module's ", key, " is sparse or expanded, so it cannot be written");
    }
    tensor::check_not_linked(own);
    copies.emplace_back(own, given.to_dense().to(own.options()).reshape(own.sizes()));
  }
  for (const auto& [own, values] : copies) own.copy_(values);
}

}  // namespace

std::vector<WeightPair> load_into(nn::Module& module, const NamedTensors& weights,
                                  const LoadIntoOptions& options, const Path& path) {
  const NamedTensors given =
      with_weight_norms_applied(renamed(weights, options.rename), state_dict(module));

  if (options.check) {
    const nn::ModulePointer copy = nn::has_unknown_sizes(module) ? module.clone() : nullptr;
    nn::Module& trial = copy ? *copy : module;
    nn::size_from_weights(trial, given);
    return pair_weights(state_dict(trial), given);
  }
  std::vector<WeightPair> pairs;
  nn::size_atomically(module, [&] {
    std::set<const void*> unsized;
    for (const auto& [key, tensor] : state_dict(module)) {
      if (tensor.numel() == 0) unsized.insert(tensor.unsafeGetTensorImpl());
    }
    nn::size_from_weights(module, given);
    pairs = pair_weights(state_dict(module), given);
    check_weights_fit(pairs, options, path);
    // Such a tensor has never been given its initial values.
    for (const auto& [key, problem, own, values] : pairs) {
      if (problem == "missing" && own.numel() > 0 && unsized.contains(own.unsafeGetTensorImpl())) {
        fail(path.string(), " lacks ", key,
             ", but sizes its layer; give that layer's sizes for 0N");
      }
    }
    copy_paired_weights(pairs);
  });
  return pairs;
}

}  // namespace kiln::io
