#include "api/modules/definition.h"

#include "api/modules/catalog.h"
#include "api/modules/saved.h"
#include "nn/bidirectional.h"
#include "nn/kind.h"

namespace kiln::api {
namespace {

bool is_symbol(View value) { return value.type() == -k::type::symbol; }

// (`linear;4;2) where a tree belongs: a child could be neither a number nor a dictionary.
bool is_bare_definition(View list) {
  if (!list.is_general_list() || list.count() < 2 || !is_symbol(list.child(0))) return false;
  for (int64_t i = 1; i < list.count(); ++i) {
    const View item = list.child(i);
    if (handles::id_in(item)) continue;
    if (!item.is_general_list() && std::abs(item.type()) != k::type::symbol) return true;
  }
  return false;
}

void check_module_count(size_t count) {
  if (count > nn::max_modules) fail("a tree may hold at most ", nn::max_modules, " modules");
}

void add_layers(View tree, int64_t depth, std::vector<Layer>& layers) {
  if (depth > nn::max_depth) fail("modules nest past the limit of ", nn::max_depth);
  const bool is_leaf = !tree.is_general_list() || tree.is_boxed_long() || is_bare_definition(tree);
  if (!is_leaf && tree.count() == 0) fail("a module's definition is an empty list");
  check_module_count(layers.size() + 1);
  const View definition = is_leaf ? tree : tree.child(0);
  const bool lone_symbol = definition.type() == k::type::symbol && definition.count() == 1;
  layers.push_back(
      {depth, lone_symbol ? Value::retain(k::Items(definition)[0]) : Value::retain(definition)});
  for (int64_t i = 1; !is_leaf && i < tree.count(); ++i) {
    add_layers(tree.child(i), depth + 1, layers);
  }
}

// Takes over the modules among options and, for a holder, the tensors in their q dictionaries.
// Options by name lie up to two levels down, and a transformer's parts have parts.
void take_over_parts(Call& call, View value, bool with_tensors, int levels = 5) {
  if (call.find<nn::ModulePointer>(value)) call.take_over(value);
  if (levels == 0 || call.object(value) || tensor::is_array(value)) return;
  if (with_tensors) take_over_dictionary_values(call, value);
  const View items = value.is_dictionary() ? value.values() : value;
  if (!items.is_general_list() || items.is_boxed_long()) return;
  for (const View item : k::Items(items)) take_over_parts(call, item, with_tensors, levels - 1);
}

// Errors in options say which module they belong to.
nn::ModulePointer create_module(Call& call, const std::string& type, std::string name,
                                Views options) {
  const nn::Kind& kind = find_named(nn::module_kinds(), "module", type);
  nn::ModulePointer module;
  try {
    module = nn::Module::create(kind, kind.signature.bind(options, call), std::move(name));
  } catch (const StaleHandle&) {
    throw;
  } catch (const Error& error) {
    fail(type, ": ", error.what());
  }
  connect_callbacks(call, *module);
  for (const View option : options) take_over_parts(call, option, nn::holds_given_tensors(*module));
  return module;
}

nn::ModulePointer from_definition(Call& call, View definition) {
  if (call.object(definition)) {
    call.take_over(definition);
    return call.need<nn::ModulePointer>(definition, "a handle in a definition");
  }
  Reader parts(definition, call);
  const auto type = parts.need<std::string>("the module's type");
  std::string name = parts.maybe<std::string>().value_or("");
  nn::ModulePointer module = create_module(call, type, std::move(name), parts.rest());
  module->initialize();
  return module;
}

// Builds a tree from modules and their depths. Unless it is finished, it undoes its additions.
class TreeBuilder {
 public:
  TreeBuilder() = default;
  // Goes on from the end of an existing tree.
  explicit TreeBuilder(const nn::ModulePointer& root) : path_{{root}} {
    while (is_container(path_.back()) && !path_.back().module->children().empty()) {
      path_.push_back({path_.back().module->children().back().module});
    }
    innermost_ = std::max<int64_t>(1, std::ranges::count_if(path_, is_container));
  }
  ~TreeBuilder() {
    for (const nn::ModulePointer& parent : std::views::reverse(parents_)) parent->drop_last_child();
  }
  TreeBuilder(const TreeBuilder&) = delete;
  TreeBuilder& operator=(const TreeBuilder&) = delete;

  // The parent's next built-in child that no row has yet been matched to, if there is one.
  std::optional<nn::Child> next_built_in(int64_t depth) {
    climb_to(depth);
    if (path_.empty() || path_.back().unvisited.empty()) return std::nullopt;
    nn::Child child = std::move(path_.back().unvisited.back());
    path_.back().unvisited.pop_back();
    descend(child.module);
    return child;
  }

  void add(int64_t depth, const nn::ModulePointer& module) {
    climb_to(depth);
    if (!path_.empty()) {
      path_.back().module->adopt(module);
      parents_.push_back(path_.back().module);
    }
    if (!first_) first_ = module;
    descend(module);
  }

  // Built-in children that were given no initial values must each have a row.
  void need_every_row() { needs_every_row_ = true; }

  // Checks that nothing is missing, and gives the first module that was added.
  const nn::ModulePointer& first() {
    if (!first_) fail("the definition has no modules");
    leave_all_below(0);
    return first_;
  }

  void finish() { parents_.clear(); }

 private:
  struct Ancestor {
    nn::ModulePointer module;
    std::vector<nn::Child> unvisited;  // the next is at the back
  };

  static bool is_container(const Ancestor& ancestor) { return ancestor.module->kind().name_child; }

  void descend(const nn::ModulePointer& module) {
    path_.push_back({module, {module->children().rbegin(), module->children().rend()}});
  }

  void leave_all_below(int64_t depth) {
    for (; std::ssize(path_) > depth; path_.pop_back()) {
      const Ancestor& ancestor = path_.back();
      if (needs_every_row_ && !ancestor.unvisited.empty()) {
        fail("the state lacks the row for `", ancestor.unvisited.back().name, " of ",
             ancestor.module->kind().name);
      }
    }
  }

  // An addition that starts at depth 0 goes into the innermost container.
  void climb_to(int64_t depth) {
    if (!first_ && depth == 0) offset_ = innermost_;
    const int64_t deepest = std::ssize(path_) - offset_;
    if (depth > deepest || depth < (first_ ? 1 : 0)) {
      fail("depth ", depth, " cannot come here: there is one root, at depth 0, and each child is ",
           "one deeper than its parent");
    }
    leave_all_below(depth + offset_);
  }

  std::vector<Ancestor> path_;
  std::vector<nn::ModulePointer> parents_;  // of each module added
  nn::ModulePointer first_;
  int64_t innermost_ = 0;
  int64_t offset_ = 0;
  bool needs_every_row_ = false;
};

void check_built_in_row(Call& call, const nn::Child& built_in, const std::string& type,
                        const std::string& name, Views options) {
  const nn::Module& module = *built_in.module;
  const nn::Kind& kind = module.kind();
  if (type != kind.name || (!name.empty() && name != built_in.name)) {
    fail("the row for the built-in ", kind.name, " `", built_in.name, " must come here, got ", type,
         " `", name);
  }
  if (options.empty() || nn::holds_given_tensors(module)) return;
  if (!k::identical(kind.signature.dump(kind.signature.bind(options, call), true),
                    kind.signature.dump(module.options(), true))) {
    fail("the options of the built-in `", built_in.name, " differ from what its parent's call for");
  }
}

nn::ModulePointer from_state_row(Call& call, const k::Entries& cells, TreeBuilder& builder) {
  const auto depth = args::read<int64_t>(cells.at("depth"), "depth", call);
  const auto type = args::read<std::string>(cells.at("module"), "module", call);
  const auto name_cell = cells.find("name");
  const auto name = name_cell ? args::read<std::string>(*name_cell, "name", call) : "";
  const auto options_cell = cells.find("options");
  const Views options = options_cell ? Views(&*options_cell, 1) : Views();
  if (const auto built_in = builder.next_built_in(depth)) {
    check_built_in_row(call, *built_in, type, name, options);
    return built_in->module;
  }
  nn::ModulePointer module = create_module(call, type, name, options);
  if (cells.find("parms")) builder.need_every_row();
  if (!cells.find("parms") || !cells.find("buffers")) module->initialize();
  builder.add(depth, module);
  return module;
}

nn::ModulePointer from_state(Call& call, View state, TreeBuilder& builder) {
  const k::Items rows(state);
  check_module_count(rows.size());
  std::vector<nn::ModulePointer> modules;
  modules.reserve(rows.size());
  for (const View row : rows) {
    const k::Entries cells(row);
    load_module_row(call, *modules.emplace_back(from_state_row(call, cells, builder)), cells);
  }
  const nn::ModulePointer& root = builder.first();
  for (size_t i = 0; i < rows.size(); ++i) {
    tie_module_row(call, *modules[i], *root, k::Entries(rows[i]));
  }
  return root;
}

nn::ModulePointer assemble_module(Call& call, View description, TreeBuilder&& builder) {
  nn::ModulePointer first;
  if (description.is_dictionary() || description.is_table()) {
    first = from_state(call, description, builder);
  } else {
    auto pairs = depth_value_pairs(description);
    for (const Layer& layer : pairs ? std::move(*pairs) : flatten_tree(description)) {
      builder.add(layer.depth, from_definition(call, layer.definition));
    }
    first = builder.first();
  }
  builder.finish();
  nn::warn_of_unfinished_directions(*first);
  return first;
}

}  // namespace

std::vector<Layer> flatten_tree(View tree) {
  std::vector<Layer> layers;
  add_layers(tree, 0, layers);
  return layers;
}

std::optional<std::vector<Layer>> depth_value_pairs(View value) {
  std::vector<Layer> layers;
  const auto add_pair = [&](View pair) {
    if (!pair.is_general_list() || pair.count() != 2) return false;
    const auto depth = pair.child(0).integer();
    if (depth) layers.push_back({*depth, Value::retain(pair.child(1))});
    check_module_count(layers.size());
    return depth.has_value();
  };
  if (!value.is_general_list() || value.count() == 0) return std::nullopt;
  if (add_pair(value) || std::ranges::all_of(k::Items(value), add_pair)) return layers;
  return std::nullopt;
}

nn::ModulePointer build_module(Call& call, View description) {
  return assemble_module(call, description, TreeBuilder());
}

void extend_module(Call& call, const nn::ModulePointer& root, View description) {
  assemble_module(call, description, TreeBuilder(root));
}

}  // namespace kiln::api
