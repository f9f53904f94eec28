#include "nn/module.h"

#include <unordered_map>
#include <unordered_set>

#include "nn/kind.h"
#include "nn/size_inference.h"
#include "nn/tracing.h"
#include "tensor/annotations.h"
#include "tensor/integer_nulls.h"
#include "tensor/memory.h"

namespace kiln::nn {
namespace {

thread_local std::optional<bool> forced_training;

void gather_nodes(const Node& node, std::vector<Node>& nodes) {
  if (nodes.size() == max_modules) fail("a tree may hold at most ", max_modules, " modules");
  nodes.push_back(node);
  for (const auto& [name, child] : node.module->children()) {
    gather_nodes({child, name, dotted(node.path, name), node.depth + 1}, nodes);
  }
}

}  // namespace

ModulePointer Module::create(const Kind& kind, args::Options options, std::string name) {
  auto module = std::make_shared<Module>(kind, std::move(options), std::move(name));
  if (kind.build) kind.build(*module);
  if (!module->is_sized()) empty_unsized_tensors(*module);
  module->relink();
  return module;
}

Module::Module(const Kind& kind, args::Options options, std::string name)
    : kind_(kind), name_(std::move(name)) {
  set_options(std::move(options));
}

void Module::set_options(args::Options options) {
  options_ = std::move(options);
  const auto is_known = [](const InferredSize& each) { return *each.size != unknown_size; };
  is_sized_ =
      !kind_.inferred_sizes || std::ranges::all_of(kind_.inferred_sizes(options_), is_known);
}

void Module::initialize() {
  if (!is_sized_) return;
  const at::NoGradGuard no_grad;
  check_tree_fits();
  if (!kind_.initializes_children) {
    for (const Child& built_in : children_) built_in.module->initialize();
  }
  if (kind_.initialize) kind_.initialize(*this);
}

// Allocation only reserves pages. The process would run out of memory later, on writing to them.
void Module::check_tree_fits(int64_t copies) {
  double bytes = 0;
  for (const auto& [name, tensor] : all_parameters()) {
    if (!tensor.is_sparse()) bytes += static_cast<double>(tensor.nbytes());
  }
  check_fits_in_memory(bytes * static_cast<double>(copies), "the parameters");
}

struct Module::Copies {
  std::unordered_map<const void*, Tensor> tensors;
  std::unordered_map<const Module*, ModulePointer> modules;

  NamedTensors of(NamedTensors originals) {
    for (auto& [name, tensor] : originals) {
      if (!tensor.defined()) continue;
      Tensor& copy = tensors[tensor.unsafeGetTensorImpl()];
      if (!copy.defined()) {
        copy = tensor::annotated_like(tensor.detach().clone(), tensor);
        copy.set_requires_grad(tensor.requires_grad());
      }
      tensor = copy;
    }
    return originals;
  }
};

ModulePointer Module::clone() {
  check_tree_fits();
  Copies copies;
  return clone(copies);
}

ModulePointer Module::clone(Copies& copies) const {
  ModulePointer& copy = copies.modules[this];
  if (copy) return copy;
  copy = std::make_shared<Module>(kind_, options_, name_);
  copy->training_ = training_;
  copy->parameters = copies.of(parameters);
  copy->buffers = copies.of(buffers);
  copy->relink();
  for (const auto& [name, below] : children_) copy->add_built_in(name, below->clone(copies));
  return copy;
}

void Module::relink() {
  if (kind_.link) kind_.link(*this);
}

size_t Module::most_inputs() const {
  return kind_.most_inputs ? kind_.most_inputs(*this) : kind_.inputs.most;
}

bool Module::writes_when_evaluated() const {
  if (!is_sized_) return true;
  if (kind_.in_place && kind_.in_place(*this)) return true;
  if (kind_.changes_itself && kind_.changes_itself(*this)) return true;
  return std::ranges::any_of(children_, &Module::writes_when_evaluated, &Child::module);
}

Tensors Module::forward(const Tensors& inputs) {
  if (!kind_.forward) fail(kind_.name, " only holds things, and cannot be run");
  const auto [least, most] = kind_.inputs;
  if (inputs.size() < least || inputs.size() > most) {
    fail(kind_.name, " takes ", least == most ? "" : text(least, " to "), counted(most, "input"),
         ", got ", inputs.size());
  }
  for (size_t i = 0; i < least; ++i) {
    if (!inputs[i].defined()) fail("input ", i + 1, " of ", kind_.name, " is undefined");
  }
  if (!is_sized_) size_from_inputs(*this, inputs);
  ModuleListener* listener = ModuleListener::current();
  Tensors results =
      listener ? listener->run_module(*this, inputs, [&] { return kind_.forward(*this, inputs); })
               : kind_.forward(*this, inputs);
  if (kind_.promotes_integers && std::ranges::any_of(inputs, tensor::has_integer_type_with_nulls)) {
    Tensors promoted = inputs;
    if (tensor::promote_if_null(promoted, results)) return kind_.forward(*this, promoted);
  }
  return results;
}

Tensor Module::operator()(const Tensor& input) {
  Tensors results = forward({input});
  if (results.size() != 1) fail(kind_.name, " gives several results where one is needed");
  return std::move(results.front());
}

bool Module::training() const { return forced_training.value_or(training_); }

void Module::add_parameter(std::string name, at::IntArrayRef sizes, bool present) {
  double bytes = present ? sizeof(float) : 0;
  for (const int64_t size : sizes) bytes *= static_cast<double>(size);
  check_fits_in_memory(bytes, name);
  parameters.add(std::move(name), present ? at::empty(sizes).set_requires_grad(true) : Tensor());
}

void Module::adopt(ModulePointer child) {
  if (!kind_.name_child)
    fail(kind_.name, " is not a container, and cannot hold ", child->kind_.name);
  std::string name = kind_.name_child(*this, *child);
  if (name.find('.') != std::string::npos) fail("the module name `", name, " has a dot in it");
  if (std::ranges::count(children_, name, &Child::name) > 0) {
    fail(kind_.name, " already has a child named `", name);
  }
  add_built_in(std::move(name), std::move(child));
}

void Module::add_built_in(std::string name, ModulePointer child) {
  const std::vector<Node> below = child->nodes();
  for (const Node& node : below) {
    if (node.module.get() == this) fail("a module cannot contain itself");
    if (depth_ + 1 + node.depth > max_depth) fail("modules nest past the limit of ", max_depth);
  }
  for (const Node& node : below) {
    node.module->depth_ = std::max(node.module->depth_, depth_ + 1 + node.depth);
  }
  children_.push_back({std::move(name), std::move(child)});
}

std::vector<Node> Module::nodes() {
  std::vector<Node> result;
  gather_nodes({shared_from_this(), name_, "", 0}, result);
  return result;
}

NamedTensors Module::collect(NamedTensors Module::* which, bool aliases) {
  NamedTensors result;
  std::unordered_set<const void*> seen;
  for (const Node& node : nodes()) {
    for (const auto& [name, tensor] : (*node.module).*which) {
      if (tensor.defined() && (aliases || seen.insert(tensor.unsafeGetTensorImpl()).second)) {
        result.add(dotted(node.path, name), tensor);
      }
    }
  }
  return result;
}

NamedTensors Module::all_parameters() { return collect(&Module::parameters); }
NamedTensors Module::all_buffers() { return collect(&Module::buffers); }

NamedTensors Module::all_tensors() {
  NamedTensors all = all_parameters();
  for (const auto& [name, buffer] : all_buffers()) all.add(name, buffer);
  return all;
}

bool Module::calls_q() {
  return std::ranges::any_of(
      nodes(), [](const Node& node) { return node.module->kind().has(Trait::calls_q); });
}

Tensor Module::sample_tensor() const {
  for (const NamedTensors* own : {&parameters, &buffers}) {
    // A module with no parameters is skipped: its buffers are constants, in any dtype the user
    // chose.
    if (parameters.empty()) break;
    for (const auto& [name, tensor] : *own) {
      if (tensor.defined() && tensor.is_floating_point()) return tensor;
    }
  }
  for (const Child& below : children_) {
    if (Tensor sample = below.module->sample_tensor(); sample.defined()) return sample;
  }
  return {};
}

ForcedMode::ForcedMode(bool training, bool gradients)
    : previous_(std::exchange(forced_training, training)), gradients_(gradients) {}

ForcedMode::~ForcedMode() { forced_training = previous_; }

std::string dotted(const std::string& path, const std::string& name) {
  return path.empty() ? name : path + "." + name;
}

ModulePointer descendant(Module& root, const std::variant<std::string, int64_t>& path_or_index) {
  const std::vector<Node> nodes = root.nodes();
  if (const auto* index = std::get_if<int64_t>(&path_or_index)) {
    if (*index < 0 || *index >= std::ssize(nodes) - 1) {
      fail("there is no module ", *index, " among ", counted(std::ssize(nodes) - 1, "descendant"));
    }
    return nodes[*index + 1].module;
  }
  std::vector<std::string> paths;
  for (const Node& node : nodes) {
    if (node.path == std::get<std::string>(path_or_index)) return node.module;
    if (node.depth > 0) paths.push_back(node.path);
  }
  fail_unknown("child module", std::get<std::string>(path_or_index), paths);
}

Tensors inputs_for(const Module& root, Tensors inputs) {
  if (const Tensor sample = root.sample_tensor(); sample.defined()) {
    for (Tensor& input : inputs) {
      if (!input.defined()) continue;
      const auto dtype = input.is_floating_point() ? sample.scalar_type() : input.scalar_type();
      if (dtype != input.scalar_type() || input.device() != sample.device()) {
        input = input.to(sample.device(), dtype);
      }
    }
  }
  return inputs;
}

Tensors run(Module& root, Tensors inputs) {
  inputs = inputs_for(root, std::move(inputs));
  Tensors results;
  size_atomically(root, [&] { results = root.forward(inputs); });
  return results;
}

}  // namespace kiln::nn
