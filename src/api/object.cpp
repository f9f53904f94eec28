#include "api/object.h"

namespace kiln::api {

Object object_from(io::Saved saved) {
  return std::visit([](auto& held) { return Object(std::move(held)); }, saved);
}

io::Saved savable(const Object& object) {
  return std::visit(Overloaded{[](const ExportedPointer&) -> io::Saved {
                                 fail("an exported model is code; keep its .pt2 file");
                               },
                               [](const PlanPointer&) -> io::Saved {
                                 fail("a plan can only be run, or saved by itself");
                               },
                               [](const auto& held) -> io::Saved { return held; }},
                    object);
}

const char* class_name(const Object& object) {
  if (std::holds_alternative<ExportedPointer>(object)) return "exported";
  return std::holds_alternative<PlanPointer>(object) ? "plan" : io::saved_class(savable(object));
}

void check_not_compiled(const Object& object, std::string_view what) {
  if (holds_only_tensors(object) || module_of(object) || optimizer_of(object)) return;
  fail(std::holds_alternative<PlanPointer>(object) ? "a plan" : "an exported model",
       " can only be run, and has no ", what);
}

bool holds_only_tensors(const Object& object) {
  return std::holds_alternative<Tensor>(object) || std::holds_alternative<Tensors>(object) ||
         std::holds_alternative<TensorDictionary>(object);
}

Tensors tensors_of(const Object& object) {
  if (const auto* tensor = std::get_if<Tensor>(&object)) return {*tensor};
  if (const auto* vector = std::get_if<Tensors>(&object)) return *vector;
  if (const auto* named = std::get_if<TensorDictionary>(&object)) return named->tensors.tensors();
  if (const auto optimizer = optimizer_of(object)) return optimizer->parameters();
  check_not_compiled(object, "tensors");
  return module_of(object)->all_parameters().tensors();
}

nn::ModulePointer module_of(const Object& object) {
  if (const auto* module = std::get_if<nn::ModulePointer>(&object)) return *module;
  if (const auto* loss = std::get_if<nn::Loss>(&object)) return loss->module;
  if (const auto* model = std::get_if<train::ModelPointer>(&object)) return (*model)->module;
  return nullptr;
}

optim::OptimizerPointer optimizer_of(const Object& object) {
  if (const auto* optimizer = std::get_if<optim::OptimizerPointer>(&object)) return *optimizer;
  if (const auto* model = std::get_if<train::ModelPointer>(&object)) return (*model)->optimizer;
  return nullptr;
}

}  // namespace kiln::api
