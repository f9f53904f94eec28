// Resumes from a checkpoint into a model that already exists.
#include <ATen/MemoryOverlap.h>
#include <fstream>

#include "io/checkpoint/checkpoint.h"
#include "io/checkpoint/module_records.h"
#include "io/checkpoint/random_records.h"
#include "nn/kind.h"
#include "nn/size_inference.h"
#include "tensor/dtype.h"
#include "tensor/linked.h"
#include "tensor/random_state.h"
#include "train/fit/resume.h"

namespace kiln::io {
namespace {

// Pairs each part of a live model with its saved counterpart, and settles sizes of 0N. Nothing else
// changes until `apply`.
class Restoration {
 public:
  Restoration(const train::Model& live, const train::Model& saved)
      : optimizer_(*live.optimizer), saved_optimizer_(*saved.optimizer) {
    pair_trees(*live.module, *saved.module);
    pair_optimizers();
  }

  void apply() {
    const at::NoGradGuard no_grad;
    for (const auto& [live, saved] : tensors_) {
      live.copy_(saved);
      if (live.is_leaf()) live.set_requires_grad(saved.requires_grad());
    }
    for (const auto& [live, saved] : modules_) live->set_training(saved->own_training());
    for (size_t i = 0; i < optimizer_.groups.size(); ++i) {
      optim::Group& group = optimizer_.groups[i];
      const optim::Group& saved = saved_optimizer_.groups[i];
      group.options = saved.options;
      for (size_t j = 0; j < group.parameters.size(); ++j) {
        group.parameters[j].state = saved.parameters[j].state;
      }
    }
  }

 private:
  template <class Part>
  static void check_same(const std::string& what, const Part& live, const Part& saved) {
    if (live != saved) fail(what, " is ", saved, " in the file, but ", live, " in the model");
  }

  static std::string listed(const std::vector<std::string>& names) {
    return names.empty() ? "empty" : "`" + joined(names, "`");
  }

  static std::string child_names(const nn::Module& module) {
    const auto names = module.children() | std::views::transform(&nn::Child::name);
    return listed({names.begin(), names.end()});
  }

  void pair_trees(nn::Module& live_root, nn::Module& saved_root) {
    const std::vector<nn::Node> saved_nodes = saved_root.nodes();
    // The two lists stay in step for as long as each pair has the same children.
    for (size_t i = 0; const nn::Node& node : live_root.nodes()) {
      const nn::ModulePointer& live = node.module;
      const nn::ModulePointer& saved = saved_nodes.at(i++).module;
      const std::string what = node.path.empty() ? "the module" : "`" + node.path;
      check_same(what, live->kind().name, saved->kind().name);
      check_same("the list of children of " + what, child_names(*live), child_names(*saved));
      const Json options = record_module_options(*live);
      const Json saved_options = record_module_options(*saved);
      if (!recorded_options_fit(options, saved_options)) {
        check_same(what, options.dump(), saved_options.dump());
      }
      nn::size_from_options(*live, saved->options());
      modules_.emplace_back(live, saved);
      for (const auto which : {&nn::Module::parameters, &nn::Module::buffers}) {
        const NamedTensors& own = (*live).*which;
        const NamedTensors& theirs = (*saved).*which;
        check_same("the list of tensors of " + what, listed(own.names()), listed(theirs.names()));
        for (const auto& [name, tensor] : own) {
          pair_tensors("`" + nn::dotted(node.path, name), tensor, theirs.at(name));
        }
      }
    }
  }

  void pair_optimizers() {
    check_same("the optimizer", optimizer_.rule().name, saved_optimizer_.rule().name);
    check_same("the number of groups", optimizer_.groups.size(), saved_optimizer_.groups.size());
    for (size_t i = 0; i < optimizer_.groups.size(); ++i) {
      const Tensors live = optimizer_.groups[i].tensors();
      const Tensors saved = saved_optimizer_.groups[i].tensors();
      check_same(text("the size of group ", i), live.size(), saved.size());
      for (size_t j = 0; j < live.size(); ++j) {
        pair_tensors(text("parameter ", j, " of group ", i), live[j], saved[j]);
      }
    }
  }

  void pair_tensors(const std::string& what, const Tensor& live, const Tensor& saved) {
    if (live.defined() != saved.defined()) fail(what, " is in only one of the file and the model");
    if (!live.defined()) return;
    const auto [partner, is_new] =
        saved_of_.try_emplace(live.unsafeGetTensorImpl(), saved.unsafeGetTensorImpl());
    if (is_new ? !paired_.insert(saved.unsafeGetTensorImpl()).second
               : partner->second != saved.unsafeGetTensorImpl()) {
      fail(what, " is not shared in the same way in the file and the model");
    }
    if (!is_new) return;
    const auto type = [](const Tensor& tensor) {
      return text(tensor.is_sparse() ? "sparse " : "", tensor::dtype_of(tensor.scalar_type()).name);
    };
    check_same(what, type(live), type(saved));
    check_same(what, tensor::shape_text(live.sizes()), tensor::shape_text(saved.sizes()));
    if (!live.is_sparse()) tensor::check_writable(live);
    tensors_.emplace_back(live, saved);
  }

  optim::Optimizer& optimizer_;
  const optim::Optimizer& saved_optimizer_;
  std::vector<std::pair<nn::ModulePointer, nn::ModulePointer>> modules_;
  std::vector<std::pair<Tensor, Tensor>> tensors_;
  std::unordered_map<const void*, const void*> saved_of_;
  std::unordered_set<const void*> paired_;
};

void resume_from_path(train::World& world, const Path& path, train::Model& model) {
  const Checkpoint checkpoint = load_checkpoint(path, nullptr);
  const auto* saved = std::get_if<train::ModelPointer>(&checkpoint.object);
  const std::string opening = text("cannot resume from ", path.string(), ": ");
  if (!saved) fail(opening, "its class is ", saved_class(checkpoint.object), ", not model");
  train::resume_from_checkpoint(model, **saved, world, [&] {
    try {
      nn::size_atomically(*model.module, [&] { Restoration(model, **saved).apply(); });
    } catch (const Error& error) {
      fail(opening, error.what());
    }
    model.encoding = (*saved)->encoding;
    model.progress = (*saved)->progress;
    if (checkpoint.random) tensor::set_random_state(checkpoint.random->get_state());
  });
}

// Gives `read` a path to rank 0's file on every rank, if it has that file.
void read_root_file(train::World& world, const std::optional<Path>& checkpoint,
                    c10::function_ref<void(const Path&)> read) {
  const bool has_file = world.is_root() && checkpoint && std::filesystem::exists(*checkpoint);
  std::string bytes;
  if (has_file && !world.is_alone()) {
    const InputFile file(*checkpoint);
    bytes.resize(file.size());
    file.read(0, bytes.data(), bytes.size());
  }
  bytes = world.broadcast_bytes("the checkpoint", std::move(bytes));
  if (has_file) return read(*checkpoint);
  if (bytes.empty()) return;
  read(MemoryFile(bytes, "rank 0's checkpoint").path());
}

}  // namespace

train::ModelPointer fitted_model_in(train::World& world, const Path& checkpoint) {
  train::ModelPointer model;
  read_root_file(world, checkpoint, [&](const Path& path) {
    const Callbacks none;
    const Saved object = load_checkpoint(path, &none).object;
    const auto* saved = std::get_if<train::ModelPointer>(&object);
    if (!saved || !(*saved)->encoding) {
      fail("cannot resume from ", checkpoint.string(), ": it is not a fitted model");
    }
    model = *saved;
  });
  return model;
}

void resume_from_file(train::World& world, const std::optional<Path>& checkpoint,
                      train::Model& model) {
  read_root_file(world, checkpoint,
                 [&](const Path& path) { resume_from_path(world, path, model); });
}

}  // namespace kiln::io
