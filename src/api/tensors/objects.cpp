// Properties that every class of object has, and the table of live objects.
#include "api/tensors/attributes.h"
#include "api/tensors/catalog.h"
#include "api/tensors/members.h"
#include "api/tensors/reports.h"
#include "io/exported.h"
#include "nn/kind.h"

namespace kiln::api {
namespace {

int64_t stored_elements(const Tensor& t) {
  if (!t.defined()) return 0;
  return t.is_sparse() ? t._values().numel()
                       : static_cast<int64_t>(t.storage().nbytes()) / t.element_size();
}

// A tensor that shares its storage counts only its own elements.
int64_t stored_bytes(const Tensor& t) {
  if (!t.defined()) return 0;
  if (t.is_sparse()) return static_cast<int64_t>(t._indices().nbytes() + t._values().nbytes());
  return static_cast<int64_t>(t.storage().use_count() > 1 ? t.nbytes() : t.storage().nbytes());
}

struct Footprint {
  int64_t tensors = 0;
  int64_t elements = 0;
  int64_t bytes = 0;

  void add(const Tensor& tensor, bool counts = true) {
    tensors += counts;
    elements += stored_elements(tensor);
    bytes += stored_bytes(tensor);
  }

  void add(nn::Module& module) {
    for (const auto& entry : module.all_tensors()) add(entry.tensor);
  }

  void add(const optim::Optimizer& optimizer) {
    for (const optim::Group& group : optimizer.groups) {
      for (const optim::Parameter& parameter : group.parameters) {
        for (const auto& [name, slot] : parameter.state)
          add(slot, slot.defined() && name != "step");
      }
    }
  }
};

Footprint footprint_of(const Object& object) {
  Footprint total;
  if (holds_only_tensors(object)) {
    for (const Tensor& tensor : tensors_of(object)) total.add(tensor);
  }
  if (const auto module = module_of(object)) total.add(*module);
  if (const auto optimizer = optimizer_of(object)) total.add(*optimizer);
  if (const auto* model = std::get_if<train::ModelPointer>(&object))
    total.add(*(*model)->loss.module);
  return total;
}

// A model counts as its module.
Tensors leading_tensors(const Object& object) {
  if (std::holds_alternative<ExportedPointer>(object) ||
      std::holds_alternative<PlanPointer>(object))
    return {};
  const nn::ModulePointer module = module_of(object);
  return module ? module->all_parameters().tensors() : tensors_of(object);
}

Value object_size(const Object& object) {
  if (const auto* tensor = std::get_if<Tensor>(&object)) return tensor_attribute("size", *tensor);
  return k::integer(std::ssize(leading_tensors(object)));
}

Value object_device(const Object& object) {
  if (const auto* exported = std::get_if<ExportedPointer>(&object)) {
    return k::symbol((*exported)->device().str());
  }
  Tensors tensors = leading_tensors(object);
  if (const auto module = module_of(object); module && tensors.empty())
    tensors = module->all_buffers().tensors();
  if (!tensors.empty()) return tensor_attribute("device", tensors.front());
  return k::symbol(holds_only_tensors(object) ? "" : "cpu");
}

// The address of a module, loss, optimizer or model, and the number of references to it.
std::pair<intptr_t, int64_t> object_identity(const Object& object) {
  const auto of = [](const auto& pointer) {
    return std::pair<intptr_t, int64_t>(reinterpret_cast<intptr_t>(pointer.get()),
                                        pointer.use_count());
  };
  if (const auto* module = std::get_if<nn::ModulePointer>(&object)) return of(*module);
  if (const auto* loss = std::get_if<nn::Loss>(&object)) return of(loss->module);
  if (const auto* model = std::get_if<train::ModelPointer>(&object)) return of(*model);
  if (const auto* exported = std::get_if<ExportedPointer>(&object)) return of(*exported);
  if (const auto* plan = std::get_if<PlanPointer>(&object)) return of(*plan);
  return of(std::get<optim::OptimizerPointer>(object));
}

// One value for each tensor of a tensor, vector or dictionary, and one in all for anything else.
Function object_attribute(const char* name, const char* summary, int type_if_empty,
                          Value (*whole)(const Object&), int64_t (*each)(const Tensor&) = nullptr) {
  const auto run = [=](Call& call, View x) {
    const Object& object = call.need_object(x, "the argument");
    if (!holds_only_tensors(object)) return whole(object);
    const auto read = [&](const Tensor& t) {
      return each ? k::integer(each(t)) : tensor_attribute(name, t);
    };
    return map_tensors(call, x, read, type_if_empty);
  };
  return {name, "handle", summary, run, Access::reads};
}

Function device_attribute() {
  Function function =
      object_attribute("device", "Where the tensors are; [] gives the best device at hand.",
                       k::type::symbol, object_device);
  function.forms = "handle | []";
  function.run = [of_object = function.run](Call& call, View x) {
    if (!x.is_nothing()) return of_object(call, x);
    return k::symbol(at::hasCUDA() ? "cuda" : at::hasMPS() ? "mps" : "cpu");
  };
  return function;
}

Value count_tensors(Call& call, View x) {
  return k::integer(footprint_of(call.need_object(x, "the argument")).tensors);
}

Value object_type(Call& call, View x) {
  const Object& object = call.need_object(x, "the argument");
  const auto module = module_of(object);
  const auto optimizer = optimizer_of(object);
  if (module && optimizer) call.mismatch("the argument", "a part of a model, or tensors", x);
  if (module) return k::symbol(module->kind().name);
  if (optimizer) return k::symbol(optimizer->rule().name);
  if (!holds_only_tensors(object)) return k::symbol(class_name(object));
  const auto* named = std::get_if<TensorDictionary>(&object);
  return k::symbol(named ? named->role : "tensor");
}

Value object_result(const Object& object) {
  nn::ModulePointer module = module_of(object);
  check_not_compiled(object, "declared result");
  if (!module) fail("an optimizer has no result");
  // ktorch looks inside a sequential, but not a seqnest.
  while (module->kind().has(nn::Trait::sequence) && module->kind().has(nn::Trait::transparent) &&
         !module->children().empty())
    module = module->children().back().module;
  return k::symbol(module->kind().result);
}

Value read_result(Call& call, View x) {
  const Object& object = call.need_object(x, "the argument");
  if (!holds_only_tensors(object)) return object_result(object);
  return map_tensors(call, x, [](const Tensor&) { return k::symbol("tensor"); }, k::type::symbol);
}

Value list_objects(Call& call, View x) {
  if (!x.is_nothing()) call.mismatch("the argument", "empty", x);
  k::Table table({{"ptr"},
                  {"class", k::type::symbol},
                  {"device", k::type::symbol},
                  {"dtype", k::type::symbol},
                  {"size"},
                  {"elements", k::type::int64},
                  {"bytes", k::type::int64}});
  for (const Handle& handle : handles::all()) {
    const Object& object = *handle.object;
    const auto* tensor = std::get_if<Tensor>(&object);
    const Footprint footprint = footprint_of(object);
    table.add(std::move(k::List().add(k::integer(handle.id))).general());
    table.add(k::symbol(class_name(object))).add(object_device(object));
    table.add(tensor ? tensor_attribute("dtype", *tensor) : k::symbol("")).add(object_size(object));
    table.add(k::integer(footprint.elements)).add(k::integer(footprint.bytes));
  }
  return std::move(table).finish();
}

}  // namespace

void add_object_functions(Functions& functions) {
  using O = const Object&;
  constexpr int count = k::type::int64;
  add(functions,
      {
          device_attribute(),
          object_attribute(
              "bytes", "The bytes of storage.", count,
              [](O o) { return k::integer(footprint_of(o).bytes); }, stored_bytes),
          object_attribute(
              "elements", "The elements in storage, so a view reports its base.", count,
              [](O o) { return k::integer(footprint_of(o).elements); }, stored_elements),
          object_attribute("ptr",
                           "The address of the object, which is equal for handles that share it.",
                           count, [](O o) { return k::integer(object_identity(o).first); }),
          object_attribute("ref", "The number of references to the object.", count,
                           [](O o) { return k::integer(object_identity(o).second); }),
          object_attribute("size", "The shape of each tensor, or else the number of parameters.",
                           k::type::list, object_size),
          {"obj", "[]", "A table of the live handles.", list_objects, Access::reads},
          {"objtype", "handle", "The type of a module, loss or optimizer, or the role of tensors.",
           object_type, Access::reads},
          {"result", "t | v | d | module | loss | model",
           "What forward gives: `tensor, `tuple, `nested, `vector or `none.", read_result,
           Access::reads},
          {"tensorcount", "handle", "The number of tensors that an object holds.", count_tensors,
           Access::reads},
      });
}

}  // namespace kiln::api
