// What a handle can stand for.
#pragma once

#include "base/overloaded.h"
#include "io/checkpoint/saved.h"

namespace kiln::io {
class Exported;
}

namespace kiln::plan {
class Plan;
}

namespace kiln::api {

using ExportedPointer = std::shared_ptr<io::Exported>;
using PlanPointer = std::shared_ptr<plan::Plan>;

using io::TensorDictionary;

using Object =
    std::variant<Tensor, Tensors, TensorDictionary, nn::ModulePointer, nn::Loss,
                 optim::OptimizerPointer, train::ModelPointer, ExportedPointer, PlanPointer>;

Object object_from(io::Saved saved);
// Fails for an exported model or a plan.
io::Saved savable(const Object& object);

// The name that `class` gives.
const char* class_name(const Object& object);

// Fails for an exported model or a plan, which can only be run. The error says it has no `what`.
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

}  // namespace kiln::api
