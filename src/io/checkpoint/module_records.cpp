#include "io/checkpoint/module_records.h"

#include <set>

#include "nn/composites/holders.h"
#include "nn/slots.h"
#include "tensor/memory.h"

namespace kiln::io {
namespace {

bool is_callback_module(const nn::Module& module) { return module.kind().has(nn::Trait::calls_q); }

bool is_loss_module(const nn::Module& module) {
  const auto is_its_kind = [&](const nn::Kind& kind) { return &kind == &module.kind(); };
  return std::ranges::any_of(nn::loss_kinds(), is_its_kind);
}

// A transformer's options repeat the definition of a part that was given to it.
bool defines_callback_part(const Json& option) {
  return option.contains("module") && option["module"] == "callback" && option.contains("options");
}

NamedTensors defined_only(const NamedTensors& tensors) {
  NamedTensors defined;
  for (const auto& [name, tensor] : tensors) {
    if (tensor.defined()) defined.add(name, tensor);
  }
  return defined;
}

// A kind makes its first tensors from the options that are tensors, in the same order.
NamedTensors tensor_options_of(const nn::Module& module) {
  const args::Signature& signature = module.kind().signature;
  NamedTensors options;
  for (const args::Field& field : signature.fields()) {
    if (!is_tensor_option(field)) continue;
    if (field.expected == args::Codec<Tensor>::expected()) {
      options.add(field.name, module.buffers[options.size()]);
    } else if (signature.field("freeze").applies(module.options())) {  // only with a given table
      options.add(field.name, module.parameters[options.size()]);
    }
  }
  return defined_only(options);
}

void install_loaded_tensors(const nn::Module& module, NamedTensors& own, NamedTensors loaded) {
  NamedTensors built = own;
  for (const auto& [name, slot] : built) {
    if (slot.defined() && !loaded.find(name)) fail("`", name, " is missing");
  }
  for (const auto& [name, values] : loaded) {
    if (!values.defined()) fail("`", name, " is undefined");
    if (const Tensor* slot = built.find(name)) {
      nn::check_fits_slot(module, name, *slot, values);
      own.set(name, values);
    } else {
      own.add(name, values);
    }
  }
}

// A module's code relies on its built-in children being as it made them.
void check_replaces_built_in(const nn::Child& built, const nn::Child& loaded) {
  const nn::Module& made = *built.module;
  const nn::Module& given = *loaded.module;
  if (built.name != loaded.name || &made.kind() != &given.kind() ||
      !recorded_options_fit(record_module_options(made), record_module_options(given)) ||
      (is_callback_module(made) &&
       made.options<nn::Callback>().code() != given.options<nn::Callback>().code())) {
    fail("the child `", loaded.name, " is not the built-in ", made.kind().name, " `", built.name,
         " that the options call for");
  }
}

void install_loaded_children(nn::Module& module, const std::vector<nn::Child>& children) {
  const std::vector<nn::Child> built = module.children();
  if (children.size() < built.size()) fail("`", built[children.size()].name, " is missing");
  while (!module.children().empty()) module.drop_last_child();
  std::unordered_set<std::string> names;
  for (size_t i = 0; i < children.size(); ++i) {
    const auto& [name, child] = children[i];
    if (i < built.size()) {
      check_replaces_built_in(built[i], children[i]);
    } else if (const auto check_child = module.kind().name_child) {
      check_child(module, *child);
    } else {
      fail("it is not a container, and cannot hold `", name);
    }
    if (!names.insert(name).second) fail("two children are named `", name);
    module.add_built_in(name, child);
  }
}

const args::QCode& function_for(const Json& record, const CallbackFunctions& callbacks) {
  return callbacks.at(symbol_from_json(member_of(record, "callback")));
}

// Any q code in the file's options is overwritten with the caller's.
Json options_with_code(const Json& record, const std::vector<nn::Child>& children,
                       const CallbackFunctions& callbacks) {
  Json options = member_of(record, "options");
  if (record["kind"] == "callback") {
    options["fn"] = args::string_option_to_json(function_for(record, callbacks).code);
  }
  for (const auto& [name, child] : children) {
    if (is_callback_module(*child) && options.contains(name) &&
        defines_callback_part(options[name])) {
      const std::string& code = child->options<nn::Callback>().code();
      options[name]["options"]["fn"] = args::string_option_to_json(code);
    }
  }
  return options;
}

}  // namespace

Json record_module_options(const nn::Module& module) {
  Json options = record_options(module.kind().signature, module.options());
  if (is_callback_module(module)) options.erase("fn");
  for (Json& option : options) {
    if (!defines_callback_part(option)) continue;
    for (const char* name : {"fn", "parms", "buffers"}) option["options"].erase(name);
  }
  return options;
}

size_t ModuleRecorder::add_node(const std::string& key_prefix, const std::string& path,
                                const nn::Module& module) {
  if (const auto known = positions_.find(&module); known != positions_.end()) return known->second;
  Json record{{"kind", module.kind().name}, {"options", record_module_options(module)}};
  if (is_loss_module(module)) record["loss"] = true;
  if (!module.name().empty()) record["name"] = text_to_json(module.name());
  record["training"] = module.own_training();
  if (is_callback_module(module)) {
    record["callback"] = text_to_json(callback_label(path, module));
    // The source is for people to read, and is never loaded.
    record["source"] = text_to_json(module.options<nn::Callback>().fn.source);
  }
  const auto add_tensors = [&](const char* entry, const NamedTensors& tensors) {
    if (tensors.empty()) return;
    record[entry] = tensors_.add(path.empty() ? key_prefix : nn::dotted(key_prefix, path), tensors);
  };
  add_tensors("parameters", defined_only(module.parameters));
  add_tensors("buffers", defined_only(module.buffers));
  add_tensors("tensor_options", tensor_options_of(module));
  for (const auto& [name, child] : module.children()) {
    const size_t position = add_node(key_prefix, nn::dotted(path, name), *child);
    record["children"].push_back({{"name", text_to_json(name)}, {"module", position}});
  }
  records_.push_back(std::move(record));
  return positions_[&module] = records_.size() - 1;
}

// The label is the module's name, or else its path: the first that is not empty, and does not
// already stand for another function.
std::string ModuleRecorder::callback_label(const std::string& path, const nn::Module& module) {
  const std::string& code = module.options<nn::Callback>().code();
  const auto claim = [&](const std::string& label) {
    return !label.empty() && code_by_label_.try_emplace(label, code).first->second == code;
  };
  if (claim(module.name())) return module.name();
  std::string label = path.empty() ? "callback" : path;
  while (!claim(label)) label += "_";
  return label;
}

std::vector<std::string> callback_labels(const Json& records) {
  std::set<std::string> labels;
  for (const Json& record : items_of(records)) {
    if (member_of(record, "kind") != "callback") continue;
    labels.insert(symbol_from_json(member_of(record, "callback")));
  }
  return {labels.begin(), labels.end()};
}

CallbackFunctions idle_callbacks(const Json& records) {
  CallbackFunctions callbacks;
  for (const std::string& label : callback_labels(records)) callbacks[label].code = "{[m;x] x}";
  return callbacks;
}

LoadedModules::LoadedModules(const Json& records, TensorLoader& tensors, const Callbacks& callbacks)
    // Each module is made or visited once for itself, and again for each module above it.
    : nodes_left_(nn::max_modules + 2 * (nn::max_depth + 1) * records.size()) {
  // Modules are built before their tensors are compared with those in the file. The margin is for
  // what is built and then dropped, such as the tensors of a module with a size of 0N.
  constexpr double margin = 1 << 26;
  const FileMemoryBudget budget(margin + sizeof(double) * tensors.stored_elements());
  for (const Json& record : items_of(records)) {
    try {
      load_record(record, tensors, callbacks);
    } catch (const Error& error) {
      fail("in module ", modules_.size(), ", ", excerpt(member_of(record, "kind")), ": ",
           error.what());
    }
  }
}

void LoadedModules::load_record(const Json& record, TensorLoader& tensors,
                                const Callbacks& callbacks) {
  const auto list = [&](const char* entry) { return record.value(entry, Json::array()); };
  const std::string type = symbol_from_json(member_of(record, "kind"));
  const bool is_loss = boolean_from_json(record.value("loss", Json(false)));
  const nn::Kind& kind = is_loss ? find_named(nn::loss_kinds(), "loss", type)
                                 : find_named(nn::module_kinds(), "module", type);

  const Json child_records = list("children");
  std::vector<nn::Child> children;
  children.reserve(child_records.size());
  size_t tree_size = 1;
  for (const Json& child : items_of(child_records)) {
    const Json& position = member_of(child, "module");
    children.push_back({symbol_from_json(member_of(child, "name")), module(position)});
    tree_size += tree_sizes_[checked_position(position)];
  }
  if (tree_size > nn::max_modules) fail("a tree may hold at most ", nn::max_modules, " modules");
  spend(tree_size);

  const nn::ModulePointer made = nn::Module::create(
      kind,
      load_options(kind.signature, options_with_code(record, children, callbacks.functions),
                   tensors.get_named(list("tensor_options"))),
      symbol_from_json(record.value("name", Json(""))));
  spend(made->nodes().size());
  if (is_callback_module(*made)) {
    // A lambda went through the options as its code, and is to be reported as itself.
    const args::QCode& function = function_for(record, callbacks.functions);
    if (function.form == args::QCode::Form::lambda) {
      made->edit_options<nn::Callback>().fn = function;
    }
    callbacks.connect(*made);
  }
  install_loaded_tensors(*made, made->parameters, tensors.get_named(list("parameters")));
  install_loaded_tensors(*made, made->buffers, tensors.get_named(list("buffers")));
  made->relink();
  made->set_training(boolean_from_json(member_of(record, "training")));
  install_loaded_children(*made, children);
  modules_.push_back(made);
  tree_sizes_.push_back(tree_size);
}

// Limits the work of loading, since shared modules let a few records describe a huge tree.
void LoadedModules::spend(size_t nodes) {
  if (nodes > nodes_left_) fail("the modules are repeated too many times");
  nodes_left_ -= nodes;
}

size_t LoadedModules::checked_position(const Json& position) const {
  const int64_t index = integer_from_json(position);
  if (index < 0 || index >= std::ssize(modules_))
    fail("there is no module ", index, " before this");
  return static_cast<size_t>(index);
}

nn::ModulePointer LoadedModules::module(const Json& position) const {
  const nn::ModulePointer& found = modules_[checked_position(position)];
  if (is_loss_module(*found)) fail("expected a module, got the loss ", found->kind().name);
  return found;
}

nn::Loss LoadedModules::loss(const Json& position) const {
  const nn::ModulePointer& found = modules_[checked_position(position)];
  if (!is_loss_module(*found)) fail("expected a loss, got the module ", found->kind().name);
  return {found};
}

}  // namespace kiln::io
