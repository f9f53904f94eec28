// What a handle can stand for.
#pragma once

#include "nn/module.h"
#include "optim/optimizer.h"
#include "tensor/named_tensors.h"
#include "train/model.h"

namespace kiln::io {
class Exported;
}

namespace kiln::plan {
class Plan;
}

namespace kiln::api {

using ExportedPointer = std::shared_ptr<io::Exported>;
using PlanPointer = std::shared_ptr<plan::Plan>;

struct TensorDictionary {
  NamedTensors tensors;
  // "parameter" or "buffer" if the tensors are a module's own.
  std::string role = "tensor";
};

using Object =
    std::variant<Tensor, Tensors, TensorDictionary, nn::ModulePointer, nn::Loss,
                 optim::OptimizerPointer, train::ModelPointer, ExportedPointer, PlanPointer>;

// The name that `class` gives.
const char* class_name(const Object& object);

// An exported model or a plan can only be run. Fails for those, and says that it has no `what`.
void check_not_compiled(const Object& object, std::string_view what);

// Whether it is a tensor, a vector or a dictionary.
bool holds_only_tensors(const Object& object);

// The tensors of a tensor, vector or dictionary, and the parameters of anything else. For an
// optimizer or a model, those are the ones that are optimized. It fails for an exported model.
Tensors tensors_of(const Object& object);

// The module of a module, loss or model, or null.
nn::ModulePointer module_of(const Object& object);

// The optimizer of an optimizer or model, or null.
optim::OptimizerPointer optimizer_of(const Object& object);

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace kiln::api
