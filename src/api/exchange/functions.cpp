// Weights and compiled models from PyTorch.
#include <ATen/MemoryOverlap.h>

#include <set>

#include "api/function.h"
#include "api/inspection/workflow_options.h"
#include "args/path.h"
#include "io/checkpoint/checkpoint.h"
#include "io/exported.h"
#include "io/key_matching.h"
#include "io/weight_norm.h"
#include "nn/size_inference.h"
#include "tensor/dtype.h"
#include "tensor/linked.h"

namespace kiln::args {

template <>
struct Codec<io::Renaming> {
  static std::string expected() { return "a dictionary from symbols to symbols, each key once"; }
  static std::optional<io::Renaming> read(View value, Objects&) {
    if (!value.is_dictionary()) return std::nullopt;
    const auto from = value.keys().symbols();
    const auto to = value.values().symbols();
    if (!from || !to || from->size() != to->size()) return std::nullopt;
    io::Renaming renaming;
    for (size_t i = 0; i < from->size(); ++i) {
      renaming.emplace(io::without_final_dot((*from)[i]), io::without_final_dot((*to)[i]));
    }
    return renaming.size() == from->size() ? std::optional(renaming) : std::nullopt;
  }
  static Value write(const io::Renaming& renaming) {
    k::Dictionary dictionary;
    for (const auto& [from, to] : renaming) dictionary.add(from, k::symbol(to));
    return std::move(dictionary).finish();
  }
};

}  // namespace kiln::args

namespace kiln::api {
namespace {

// All keys or none, or those under some names.
using AllowedKeys = std::variant<bool, std::vector<std::string>>;

struct LoadIntoOptions {
  io::Renaming rename;
  AllowedKeys missing = false;
  AllowedKeys extra = false;
  bool check = false;

  bool allows(const io::WeightPair& pair) const {
    if (pair.problem != "missing" && pair.problem != "extra") return pair.problem.empty();
    const AllowedKeys& allowed = pair.problem == "missing" ? missing : extra;
    if (const bool* all = std::get_if<bool>(&allowed)) return *all;
    return std::ranges::any_of(std::get<1>(allowed), [&](const std::string& prefix) {
      return io::lies_under(pair.key, io::without_final_dot(prefix));
    });
  }
};

NamedTensors weights_in_file(const Path& path) {
  const Object saved = object_from(io::load_checkpoint(path, nullptr).object);
  if (const auto module = module_of(saved)) return io::state_dict(*module);
  if (const auto* named = std::get_if<TensorDictionary>(&saved)) return named->tensors;
  fail(path.string(), " holds no named weights: its class is ", class_name(saved));
}

std::string weight_pair_text(const io::WeightPair& pair) {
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

void check_weights_fit(const std::vector<io::WeightPair>& pairs, const LoadIntoOptions& options,
                       const Path& path) {
  constexpr size_t most_shown = 3;
  constexpr std::pair<const char*, const char*> problems[] = {
      {"missing", "missing"}, {"extra", "extra"}, {"shape", "mis-shaped"}, {"dtype", "mistyped"}};
  std::vector<std::string> parts;
  for (const auto& [problem, adjective] : problems) {
    std::vector<std::string> shown;
    size_t count = 0;
    for (const io::WeightPair& pair : pairs) {
      if (pair.problem != problem || options.allows(pair)) continue;
      if (++count <= most_shown) shown.push_back(weight_pair_text(pair));
    }
    if (count > most_shown) shown.emplace_back("..");
    if (count > 0) parts.push_back(text(count, " ", adjective, " (", joined(shown, ", "), ")"));
  }
  if (!parts.empty()) {
    fail("the keys of ", path.string(), " do not fit: ", joined(parts, "; "),
         "; the option check lists them all");
  }
  if (!pairs.empty() &&
      std::ranges::none_of(pairs, &std::string::empty, &io::WeightPair::problem)) {
    fail("no key of ", path.string(), " is one of the module's; see the option rename");
  }
}

// All that can fail comes before the first copy.
void copy_paired_weights(const std::vector<io::WeightPair>& pairs) {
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

Value weight_differences(const std::vector<io::WeightPair>& pairs) {
  k::Table table({{"name", k::type::symbol}, {"problem", k::type::symbol}, {"module"}, {"file"}});
  const auto shape = [](const Tensor& tensor) {
    return k::integers(tensor.defined() ? tensor.sizes().vec() : std::vector<int64_t>());
  };
  for (const auto& [key, problem, own, given] : pairs) {
    if (problem.empty()) continue;
    table.add(k::symbol(key)).add(k::symbol(problem)).add(shape(own)).add(shape(given));
  }
  return std::move(table).finish();
}

Value load_into(Call& call, View target) {
  const Object* object = call.object(target);
  const nn::ModulePointer module = object ? module_of(*object) : nullptr;
  if (!module) call.mismatch("the first argument", "a module or a model", target);
  const auto path = args::read<Path>(call.argument(1), "the file", call);
  const auto options = load_into_signature().read<LoadIntoOptions>(call.argument(2), call);
  const NamedTensors given = io::with_weight_norms_applied(
      io::renamed(weights_in_file(path), options.rename), io::state_dict(*module));

  if (options.check) {
    const nn::ModulePointer trial = nn::has_unknown_sizes(*module) ? module->clone() : module;
    nn::size_from_weights(*trial, given);
    return weight_differences(io::pair_weights(io::state_dict(*trial), given));
  }
  std::vector<io::WeightPair> pairs;
  nn::size_atomically(*module, [&] {
    std::set<const void*> unsized;
    for (const auto& [key, tensor] : io::state_dict(*module)) {
      if (tensor.numel() == 0) unsized.insert(tensor.unsafeGetTensorImpl());
    }
    nn::size_from_weights(*module, given);
    pairs = io::pair_weights(io::state_dict(*module), given);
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
  return weight_differences(pairs);
}

Value load_exported(Call& call, View file) {
  return call.handle(std::make_shared<io::Exported>(args::read<Path>(file, "the file", call)));
}

}  // namespace

const args::Signature& load_into_signature() {
  using O = LoadIntoOptions;
  static const args::Signature signature = args::describe<O>({
      args::option("rename", &O::rename,
                   "from the file's names or dotted prefixes to the module's"),
      args::option("missing", &O::missing,
                   "keys that the file may lack: 1b, or names and prefixes"),
      args::option("extra", &O::extra, "keys that the module may lack: 1b, or names and prefixes"),
      args::option("check", &O::check, "only report the differences"),
  });
  return signature;
}

void add_exchange_functions(Functions& functions) {
  add(functions,
      {
          {"loadinto", "[module or model;file;`rename`missing`extra`check!.. or ::]",
           "Copies the weights of a safetensors or torch.save file into a module, and gives a "
           "table of the keys that differ.",
           load_into, Access::changes, 3},
          {"exported", "file",
           "Loads an AOTInductor package, for evaluate and forward. This runs the file's code.",
           load_exported},
      });
}

}  // namespace kiln::api
