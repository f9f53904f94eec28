// Weights and compiled models from PyTorch.
#include "api/function.h"
#include "api/inspection/workflow_options.h"
#include "args/path.h"
#include "io/checkpoint/checkpoint.h"
#include "io/exported.h"
#include "io/load_into.h"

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

NamedTensors weights_in_file(const Path& path) {
  const Object saved = object_from(io::load_checkpoint(path, nullptr).object);
  if (const auto module = module_of(saved)) return io::state_dict(*module);
  if (const auto* named = std::get_if<TensorDictionary>(&saved)) return named->tensors;
  fail(path.string(), " holds no named weights: its class is ", class_name(saved));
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
  const auto options = load_into_signature().read<io::LoadIntoOptions>(call.argument(2), call);
  return weight_differences(io::load_into(*module, weights_in_file(path), options, path));
}

Value load_exported(Call& call, View file) {
  return call.handle(std::make_shared<io::Exported>(args::read<Path>(file, "the file", call)));
}

}  // namespace

const args::Signature& load_into_signature() {
  using O = io::LoadIntoOptions;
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
