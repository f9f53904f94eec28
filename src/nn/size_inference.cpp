#include "nn/size_inference.h"

#include <c10/core/InferenceMode.h>
#include <torch/csrc/autograd/function.h>

#include "nn/composites/parts.h"
#include "tensor/dtype.h"

namespace kiln::nn {
namespace {

constexpr std::array own_tensor_sets{&Module::parameters, &Module::buffers};

// Autograd must forget the old shape, and refuse a graph that was recorded with it.
void replace_data(const Tensor& tensor, const Tensor& data) {
  tensor.set_data(data);
  if (auto* meta = torch::autograd::impl::get_autograd_meta(tensor)) {
    meta->grad_accumulator_.reset();
  }
  if (tensor.grad().defined()) tensor.mutable_grad().reset();
  tensor.unsafeGetTensorImpl()->bump_version();
}

// A module as it was before it was sized.
class UnsizedModule {
 public:
  explicit UnsizedModule(ModulePointer module)
      : module_(std::move(module)), options_(module_->options()) {
    for (const auto which : own_tensor_sets) {
      for (const auto& [name, tensor] : (*module_).*which) {
        if (tensor.defined() && tensor.numel() == 0) empties_.push_back(tensor);
      }
    }
  }

  void restore() const {
    module_->set_options(options_);
    for (const Tensor& tensor : empties_) {
      if (tensor.numel() > 0) replace_data(tensor, at::empty({0}, tensor.options()));
    }
  }

 private:
  ModulePointer module_;
  args::Options options_;
  Tensors empties_;
};

enum class FirstValues { drawn, zero };

// Builds a module with these options, and moves its tensors' data into the live one.
void adopt_sizes(Module& module, args::Options options, FirstValues values) {
  const c10::InferenceMode ordinary_tensors(false);
  const at::NoGradGuard no_grad;
  const Kind& kind = module.kind();
  const ModulePointer sized = Module::create(kind, kind.signature.finished(std::move(options)));
  sized->check_tree_fits();
  std::vector<std::pair<Tensor, Tensor>> changes;
  for (const auto which : own_tensor_sets) {
    for (auto& [name, tensor] : (*sized).*which) {
      if (!tensor.defined()) continue;
      const Tensor& held = (module.*which).at(name, "tensor");
      if (held.numel() == 0 && held.layout() == at::kStrided && held.is_leaf()) {
        // Values are drawn in the dtype and on the device that they will have, as in PyTorch.
        if (which == &Module::parameters) tensor.zero_();
        tensor = tensor.detach().to(held.device(), held.scalar_type());
        changes.emplace_back(held, tensor);
      } else if (held.sizes() != tensor.sizes()) {  // such as one that another module shares
        fail("`", name, " must be ", tensor::shape_text(tensor.sizes()), ", but is already ",
             tensor::shape_text(held.sizes()));
      }
    }
  }
  if (values == FirstValues::drawn) sized->initialize();
  for (const auto& [held, data] : changes) replace_data(held, data);
  module.set_options(sized->options());
}

// Returns the value of an unknown size, given its declaration and its index among the module's. If
// it returns nothing, the module is left unchanged.
using SizeFinder = c10::function_ref<std::optional<int64_t>(const InferredSize&, size_t)>;

void size_with(Module& module, FirstValues values, SizeFinder find) try {
  if (module.is_sized()) return;
  args::Options options = module.options();
  const InferredSizes sizes = module.kind().inferred_sizes(options);
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (*sizes[i].size != unknown_size) continue;
    const std::optional<int64_t> found = find(sizes[i], i);
    if (!found) return;
    if (*found < 1 || static_cast<double>(*found) > largest_width) {
      fail("it must be from 1 to ", static_cast<int64_t>(largest_width), ", got ", *found);
    }
    *sizes[i].size = *found;
  }
  adopt_sizes(module, std::move(options), values);
} catch (const Error& error) {
  fail(module.kind().name, " cannot infer a size: ", error.what());
}

const NamedTensors::Entry* first_own_tensor(const Module& module) {
  for (const auto which : own_tensor_sets) {
    for (const NamedTensors::Entry& entry : module.*which) {
      if (entry.tensor.defined()) return &entry;
    }
  }
  return nullptr;
}

}  // namespace

bool has_unknown_sizes(Module& root) {
  return !root.is_sized() || std::ranges::any_of(root.children(), [](const Child& child) {
    return has_unknown_sizes(*child.module);
  });
}

void size_atomically(Module& root, c10::function_ref<void()> action) {
  if (!has_unknown_sizes(root)) return action();
  std::vector<UnsizedModule> before;
  for (const Node& node : root.nodes()) {
    if (!node.module->is_sized()) before.emplace_back(node.module);
  }
  try {
    action();
  } catch (...) {
    for (const UnsizedModule& module : before) module.restore();
    throw;
  }
}

void size_embeddings(Module& root, int64_t rows) {
  size_atomically(root, [&] {
    for (const Node& node : root.nodes()) {
      size_with(*node.module, FirstValues::drawn, [&](const InferredSize& size, size_t) {
        return size.input_dim ? std::nullopt : std::optional(rows);
      });
    }
  });
}

void size_from_weights(Module& root, const NamedTensors& weights) {
  size_atomically(root, [&] {
    for (const Node& node : root.nodes()) {
      const NamedTensors::Entry* first = first_own_tensor(*node.module);
      if (node.module->is_sized() || !first) continue;
      const auto given =
          std::ranges::find(weights, dotted(node.path, first->name), &NamedTensors::Entry::name);
      if (given == weights.end() || !given->tensor.defined()) continue;
      const Tensor& weight = given->tensor;
      size_with(*node.module, FirstValues::zero, [&](const InferredSize& size, size_t) {
        int64_t whole = 0;
        const bool tells =
            weight.numel() > 0 && size.weight_dim < weight.dim() &&
            !__builtin_mul_overflow(weight.size(size.weight_dim), size.groups, &whole);
        return tells ? std::optional(whole) : std::nullopt;
      });
    }
  });
}

void size_from_options(Module& module, const args::Options& known) {
  if (module.is_sized() || known.type() != module.options().type()) return;
  args::Options copy = known;
  const InferredSizes sizes = module.kind().inferred_sizes(copy);
  size_with(module, FirstValues::zero, [&](const InferredSize&, size_t index) {
    const bool tells = index < sizes.size() && *sizes[index].size != unknown_size;
    return tells ? std::optional(*sizes[index].size) : std::nullopt;
  });
}

void empty_unsized_tensors(Module& module) {
  for (const auto which : own_tensor_sets) {
    for (auto& [name, tensor] : module.*which) {
      if (!tensor.defined() || tensor.dim() == 0) continue;
      tensor = at::empty({0}, tensor.options()).set_requires_grad(tensor.requires_grad());
    }
  }
}

void size_from_inputs(Module& module, const Tensors& inputs) {
  size_with(module, FirstValues::drawn, [&](const InferredSize& size, size_t) {
    if (!size.input_dim) fail("a batch does not show its rows; give them, or train it with fit");
    const Tensor& input = inputs.at(size.input);
    const int64_t dim = *size.input_dim;
    if (dim >= input.dim() || dim < -input.dim()) {
      fail("it needs at least ", counted(dim < 0 ? -dim : dim + 1, "dimension"), ", got ",
           tensor::shape_text(input.sizes()));
    }
    return std::optional(input.size(dim));
  });
}

}  // namespace kiln::nn
