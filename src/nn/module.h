// The module tree. One class, Module, serves every layer, container and loss. A module's Kind
// (nn/kind.h) holds what a subclass of torch.nn.Module would: its options and its behaviour.
#pragma once

#include "args/signature.h"
#include "tensor/aten.h"
#include "tensor/named_tensors.h"

namespace kiln::nn {

struct Kind;
class Module;
using ModulePointer = std::shared_ptr<Module>;

inline constexpr int64_t max_depth = 100;
inline constexpr size_t max_modules = 1 << 18;

struct Child {
  std::string name;
  ModulePointer module;
};

// A module with its name, path and depth in a tree.
struct Node {
  ModulePointer module;
  std::string name;
  std::string path;  // dotted, without the root
  int64_t depth;
};

class Module : public std::enable_shared_from_this<Module> {
 public:
  // Allocates parameters and built-in children, but draws no random numbers: see `initialize`.
  static ModulePointer create(const Kind& kind, args::Options options, std::string name = "");
  Module(const Kind& kind, args::Options options, std::string name);

  const Kind& kind() const { return kind_; }
  const args::Options& options() const { return options_; }
  template <class Options>
  const Options& options() const {
    return std::any_cast<const Options&>(options_);
  }
  // Only for options that leave the parameters, buffers and children as they are.
  void set_options(args::Options options);
  template <class Options>
  Options& edit_options() {
    return std::any_cast<Options&>(options_);
  }
  const std::string& name() const { return name_; }
  // False while one of this node's own sizes is 0N: see nn/size_inference.h.
  bool is_sized() const { return is_sized_; }

  // Gives this module and its built-in children their initial values, in PyTorch's order.
  void initialize();
  // A deep copy, in which shared modules and tied weights stay shared. It draws no random numbers.
  ModulePointer clone();
  // Fails unless memory could hold so many copies of the tree's parameters.
  void check_tree_fits(int64_t copies = 1);
  // Call after adding or replacing a tensor of this module, so that options that refer to it
  // follow.
  void relink();

  size_t most_inputs() const;
  // Whether running this tree in evaluation mode can modify a tensor that other code can see.
  bool writes_when_evaluated() const;
  // Whether the tree holds a `callback` module.
  bool calls_q();
  Tensors forward(const Tensors& inputs);
  // `forward`, for a module that is known to return one tensor.
  Tensor operator()(const Tensor& input);

  // The training flag, unless a ForcedMode on this thread overrides it.
  bool training() const;
  bool own_training() const { return training_; }
  void set_training(bool training) { training_ = training; }

  // This module's own tensors, in the order declared. A disabled one, such as a bias that is
  // switched off, is left undefined, so that the others keep their positions.
  NamedTensors parameters;
  NamedTensors buffers;
  void add_parameter(std::string name, at::IntArrayRef sizes, bool present = true);

  const std::vector<Child>& children() const { return children_; }
  Module& child(size_t index) const { return *children_.at(index).module; }
  // Adds a user's module to a container, under the name that the container's kind gives it.
  void adopt(ModulePointer child);
  // Adds a child that the module creates for itself, such as a transformer's attention layer.
  void add_built_in(std::string name, ModulePointer child);
  // Undoes the last `adopt`.
  void drop_last_child() { children_.pop_back(); }

  // This module and all below it, depth first.
  std::vector<Node> nodes();
  // The defined tensors of the whole tree, by dotted name. A shared one is listed once.
  NamedTensors all_parameters();
  NamedTensors all_buffers();
  // The parameters, then the buffers.
  NamedTensors all_tensors();
  // The whole tree's `parameters` or `buffers`. With `aliases`, a shared tensor is listed under
  // each of its names.
  NamedTensors collect(NamedTensors Module::* which, bool aliases = false);
  // The first floating-point parameter or buffer, which tells the tree's device and dtype.
  Tensor sample_tensor() const;

 private:
  struct Copies;
  ModulePointer clone(Copies& copies) const;

  const Kind& kind_;
  args::Options options_;
  std::string name_;
  bool training_ = true;
  bool is_sized_ = true;
  int64_t depth_ = 0;  // the greatest depth that this module has had in any tree
  std::vector<Child> children_;
};

// A loss is a Module too. This wrapper lets a handle on a loss be told from a handle on a network.
struct Loss {
  ModulePointer module;
};

// Sets the training mode and gradient recording for this thread. No module is changed, so there
// is nothing to put back after an error, and other threads may use the same modules meanwhile.
class ForcedMode {
 public:
  ForcedMode(bool training, bool gradients);
  ~ForcedMode();
  ForcedMode(const ForcedMode&) = delete;
  ForcedMode& operator=(const ForcedMode&) = delete;

 private:
  std::optional<bool> previous_;
  at::AutoGradMode gradients_;
};

std::string dotted(const std::string& path, const std::string& name);

// The module at a dotted path, or at an index among all descendants.
ModulePointer descendant(Module& root, const std::variant<std::string, int64_t>& path_or_index);

// A user's inputs, moved to a tree's device and floating-point dtype.
Tensors inputs_for(const Module& root, Tensors inputs);
// Runs a tree on a user's inputs, after converting them with inputs_for.
Tensors run(Module& root, Tensors inputs);

}  // namespace kiln::nn
