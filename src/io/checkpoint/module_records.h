// Modules and losses in a checkpoint: one list, with each module once however often it is shared.
// A module comes after its children, and whatever holds it refers to its position.
#pragma once

#include "io/checkpoint/callbacks.h"
#include "io/checkpoint/option_records.h"
#include "nn/module.h"

namespace kiln::io {

class ModuleRecorder {
 public:
  explicit ModuleRecorder(TensorRecorder& tensors) : tensors_(tensors) {}

  // Returns the module's position. `key_prefix` starts the keys of tensors that are not yet stored.
  size_t add(const std::string& key_prefix, const nn::Module& root) {
    return add_node(key_prefix, "", root);
  }
  const Json& records() const { return records_; }

 private:
  size_t add_node(const std::string& key_prefix, const std::string& path, const nn::Module& module);
  std::string callback_label(const std::string& path, const nn::Module& module);

  TensorRecorder& tensors_;
  Json records_ = Json::array();
  std::unordered_map<const nn::Module*, size_t> positions_;
  std::unordered_map<std::string, std::string> code_by_label_;
};

// The labels that LoadedModules needs functions for.
std::vector<std::string> callback_labels(const Json& records);
// Placeholder functions, for a tree that will be inspected and never run.
CallbackFunctions idle_callbacks(const Json& records);

class LoadedModules {
 public:
  LoadedModules(const Json& records, TensorLoader& tensors, const Callbacks& callbacks);

  nn::ModulePointer module(const Json& position) const;
  nn::Loss loss(const Json& position) const;

 private:
  size_t checked_position(const Json& position) const;
  void load_record(const Json& record, TensorLoader& tensors, const Callbacks& callbacks);
  void spend(size_t nodes);

  std::vector<nn::ModulePointer> modules_;
  std::vector<size_t> tree_sizes_;
  size_t nodes_left_;
};

// A module's options as they are recorded: without tensors, and without q code.
Json record_module_options(const nn::Module& module);

}  // namespace kiln::io
