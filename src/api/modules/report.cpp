#include "api/inspection/report.h"

#include <unordered_map>

#include "api/modules/saved.h"
#include "nn/kind.h"
#include "tensor/dtype.h"

namespace kiln::api {
namespace {

// A complex tensor's real and imaginary parts are its first dimension whatever the setting, so that
// any process can load them.
Value saved_arrays(const NamedTensors& tensors) {
  k::Dictionary result;
  for (const auto& [name, tensor] : tensors) {
    if (tensor.defined()) result.add(name, tensor::to_q(tensor, /*parts_first=*/true));
  }
  return std::move(result).finish();
}

// The optional columns of a state, which saved.h describes.
class FurtherColumns {
 public:
  explicit FurtherColumns(const std::vector<nn::Node>& nodes) : rows_(nodes.size()) {
    for (size_t i = 0; i < nodes.size(); ++i) {
      const nn::Module& module = *nodes[i].module;
      rows_[i].training = module.own_training();
      has_training_ |= !module.own_training();
      for (const auto& [name, tensor] : module.parameters) {
        if (!tensor.defined()) continue;
        if (!tensor.requires_grad()) rows_[i].frozen.push_back(name);
        has_frozen_ |= tensor.requires_grad() != usual_gradient_flag(module, tensor);
      }
      note(module.parameters, nodes[i].path, parameter_paths_, rows_[i]);
      note(module.buffers, nodes[i].path, buffer_paths_, rows_[i]);
    }
  }

  void move_into(k::Dictionary& cells, size_t index) {
    Row& row = rows_[index];
    if (has_training_) cells.add("training", k::boolean(row.training));
    if (has_frozen_) cells.add("frozen", k::symbols(row.frozen));
    if (has_dtypes_) cells.add("dtypes", std::move(row.dtypes).finish());
    if (has_tied_) cells.add("tied", std::move(row.tied).finish());
  }

 private:
  struct Row {
    bool training = true;
    std::vector<std::string> frozen;
    k::Dictionary dtypes, tied;
  };
  using Paths = std::unordered_map<const void*, std::string>;

  void note(const NamedTensors& tensors, const std::string& path, Paths& paths, Row& row) {
    for (const auto& [name, tensor] : tensors) {
      if (!tensor.defined()) continue;
      const tensor::Dtype& dtype = tensor::dtype_of(tensor.scalar_type());
      if (tensor::dtype_for(dtype.q_type) != dtype.type) {
        row.dtypes.add(name, k::symbol(dtype.name));
        has_dtypes_ = true;
      }
      const auto [first, is_new] =
          paths.emplace(tensor.unsafeGetTensorImpl(), nn::dotted(path, name));
      if (!is_new) row.tied.add(name, k::symbol(first->second));
      has_tied_ |= !is_new;
    }
  }

  std::vector<Row> rows_;
  Paths parameter_paths_, buffer_paths_;
  bool has_training_ = false, has_frozen_ = false, has_dtypes_ = false, has_tied_ = false;
};

}  // namespace

Value report_module(nn::Module& module, Detail detail) {
  const std::vector<nn::Node> nodes = module.nodes();
  FurtherColumns further(nodes);
  std::vector<Value> rows;
  rows.reserve(nodes.size());
  for (const nn::Node& node : nodes) {
    k::Dictionary row;
    row.add("depth", k::integer(node.depth))
        .add("module", k::symbol(node.module->kind().name))
        .add("name", k::symbol(node.name))
        .add("options", module_options(*node.module, detail.all_options, !detail.values));
    if (detail.values) {
      row.add("parms", saved_arrays(node.module->parameters));
      row.add("buffers", saved_arrays(node.module->buffers));
      further.move_into(row, rows.size());
    }
    rows.push_back(std::move(row).finish());
  }
  const bool is_container = module.kind().name_child || nn::holds_given_tensors(module);
  return rows.size() == 1 && !is_container ? std::move(rows.front()) : k::table_of(rows);
}

Value report_loss(const nn::Loss& loss, Detail detail) {
  const nn::Kind& kind = loss.module->kind();
  k::Dictionary result;
  result.add("module", k::symbol(kind.name));
  result.add("options", kind.signature.dump(loss.module->options(), detail.all_options));
  return std::move(result).finish();
}

}  // namespace kiln::api
