// Looking inside a module: names, types, children and tensors.
#include "api/modules/catalog.h"
#include "nn/kind.h"

namespace kiln::api {
namespace {

using ChildPlace = std::variant<std::string, int64_t>;

// Reads obj or (obj;child).
nn::ModulePointer module_or_descendant(Call& call, View x) {
  Reader arguments(x, call);
  nn::ModulePointer module = need_module_tree(call, arguments.next("the module"));
  if (!arguments.done()) module = nn::descendant(*module, arguments.need<ChildPlace>("child"));
  arguments.finish();
  return module;
}

Value descendant_handle(Call& call, View x) {
  Reader arguments(x, call);
  arguments.next("the module");
  arguments.peek("child");
  return call.handle(module_or_descendant(call, x));
}

// The descendants down to a depth, by path.
std::vector<nn::Node> nodes_below(Call& call, View x, int64_t depth) {
  std::vector<nn::Node> nodes = module_or_descendant(call, x)->nodes();
  std::erase_if(nodes, [&](const nn::Node& node) { return node.depth == 0 || node.depth > depth; });
  return nodes;
}

template <int64_t depth>
Value descendant_names(Call& call, View x) {
  if (const auto* named = call.find<TensorDictionary>(x)) return k::symbols(named->tensors.names());
  k::List paths;
  for (const nn::Node& node : nodes_below(call, x, depth)) paths.add(k::symbol(node.path));
  return std::move(paths).collapsed(k::type::symbol);
}

template <int64_t depth>
Value descendant_handles(Call& call, View x) {
  k::Dictionary result;
  for (const nn::Node& node : nodes_below(call, x, depth)) {
    result.add(node.path, call.handle(node.module));
  }
  return std::move(result).finish();
}

template <NamedTensors nn::Module::* which>
Value module_tensor_names(Call& call, View x) {
  if (const auto* named = call.find<TensorDictionary>(x)) return k::symbols(named->tensors.names());
  return k::symbols(module_or_descendant(call, x)->collect(which).names());
}

template <NamedTensors nn::Module::* which>
Value module_tensors(Call& call, View x) {
  return call.handle(TensorDictionary{module_or_descendant(call, x)->collect(which),
                                      which == &nn::Module::parameters ? "parameter" : "buffer"});
}

Value module_types(Call& call, View x) {
  Reader arguments(x, call);
  const nn::ModulePointer module = need_module_tree(call, arguments.next("the module"));
  const bool is_filtered = !arguments.done();
  const bool wants_names = is_filtered && arguments.peek("types").is_atom();
  std::vector<std::string> wanted, paths, types;
  if (is_filtered) wanted = arguments.need<std::vector<std::string>>("types");
  arguments.finish();
  for (const std::string& type : wanted) find_named(nn::module_kinds(), "module", type);
  for (const nn::Node& node : module->nodes()) {
    if (is_filtered && std::ranges::count(wanted, node.module->kind().name) == 0) continue;
    paths.push_back(node.path);
    types.push_back(node.module->kind().name);
  }
  return wants_names ? k::symbols(paths) : k::dictionary(k::symbols(paths), k::symbols(types));
}

Value parameter_owner_types(Call& call, View x) {
  const nn::ModulePointer module = need_module_tree(call, x);
  NamedTensors listed = module->all_parameters();
  std::vector<std::string> types;
  for (const nn::Node& node : module->nodes()) {
    for (const auto& [name, tensor] : node.module->parameters) {
      if (listed.find(nn::dotted(node.path, name))) types.push_back(node.module->kind().name);
    }
  }
  return k::dictionary(k::symbols(listed.names()), k::symbols(types));
}

template <bool first>
Value module_type_at_end(Call& call, View x) {
  const nn::ModulePointer root = need_module_tree(call, x);
  for (const nn::Module* module = root.get();;) {
    const nn::Kind& kind = module->kind();
    if (call.find<nn::Loss>(x) && !kind.has(nn::Trait::distance)) return k::symbol("");
    if (!kind.has(nn::Trait::transparent)) return k::symbol(kind.name);
    if (module->children().empty()) return k::symbol("");
    module = &module->child(first ? 0 : module->children().size() - 1);
  }
}

}  // namespace

void add_module_query_functions(Functions& functions) {
  constexpr auto parameters = &nn::Module::parameters;
  constexpr auto buffers = &nn::Module::buffers;
  const char* tree = "m | (m;child)";
  const char* keyed = "m | (m;child) | d";
  Functions rows{
      {"buffernames", keyed, "The dotted names of the buffers.", module_tensor_names<buffers>},
      {"buffers", tree, "A dictionary of the live buffers.", module_tensors<buffers>},
      {"child", "(m;child)", "A handle on a descendant, by dotted name or depth-first index.",
       descendant_handle},
      {"childnames", keyed, "The names of the direct children.", descendant_names<1>},
      {"children", tree, "New handles on the direct children, by name.", descendant_handles<1>},
      {"inputmodule", "m", "The type of the module that receives the input.",
       module_type_at_end<true>},
      {"modules", tree, "New handles on all descendants, by dotted name.",
       descendant_handles<nn::max_depth>},
      {"moduletypes", "m | (m;type) | (m;types)",
       "The type of each module by dotted name, or the names of those of one type.", module_types},
      {"names", keyed, "The dotted names of all descendants.", descendant_names<nn::max_depth>},
      {"outputmodule", "m", "The type of the module that gives the output.",
       module_type_at_end<false>},
      {"parmnames", keyed, "The dotted names of the parameters.", module_tensor_names<parameters>},
      {"parms", tree, "A dictionary of the live parameters.", module_tensors<parameters>},
      {"parmtypes", "m", "The type of the module that owns each parameter.", parameter_owner_types},
  };
  for (Function& row : rows) {
    row.access = Access::reads;
    functions.push_back(std::move(row));
  }
}

}  // namespace kiln::api
