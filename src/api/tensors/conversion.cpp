// `to` and `copyto`: changes of device, dtype and layout.
#include "api/tensors/catalog.h"
#include "api/tensors/members.h"
#include "tensor/annotations.h"
#include "tensor/dtype.h"

namespace kiln::api {
namespace {

struct Conversion {
  tensor::Properties properties;
  bool async = false;
};

Conversion read_conversion(Call& call, Reader& arguments) {
  Conversion conversion;
  if (call.object(arguments.peek("options"))) {
    const Tensor& example = need_defined(call, arguments.next("options"), "the example");
    conversion.properties = {.device = example.device(), .dtype = example.scalar_type()};
  } else {
    conversion.properties = arguments.need<tensor::Properties>("options");
  }
  conversion.async = arguments.maybe<bool>().value_or(false);
  arguments.finish();
  return conversion;
}

// Each tensor keeps its identity, so that optimizers and dictionaries still hold it.
void convert_module(nn::Module& module, const Conversion& conversion) {
  const tensor::Properties& wanted = conversion.properties;
  if (wanted.layout || wanted.gradient || wanted.pinned || wanted.memory) {
    fail("a module takes only a device and a dtype");
  }
  if (wanted.dtype && !at::isFloatingType(*wanted.dtype) && !at::isComplexType(*wanted.dtype)) {
    fail("a module's dtype must be floating-point, got ", tensor::dtype_of(*wanted.dtype).name);
  }
  std::vector<std::pair<Tensor, Tensor>> changes;
  const auto plan = [&](const Tensor& tensor) {
    tensor::Properties properties = wanted;
    // Counts and indices stay integers.
    if (!tensor.is_floating_point() && !tensor.is_complex()) properties.dtype.reset();
    Tensor converted = properties.convert(tensor, conversion.async);
    if (!converted.is_same(tensor)) changes.emplace_back(tensor, std::move(converted));
  };
  const at::NoGradGuard no_grad;
  for (const auto& [name, tensor] : module.all_tensors()) {
    plan(tensor);
    if (tensor.is_leaf() && tensor.grad().defined()) plan(tensor.grad());
  }
  for (const auto& [tensor, converted] : changes) {
    tensor.set_data(converted);
    tensor::annotated_like(tensor, converted);
  }
}

Value convert_in_place(Call& call, View x) {
  Reader arguments(x, call);
  const View handle = arguments.next("the object");
  Object& object = call.need_object(handle, "the first argument");
  if (optimizer_of(object)) {
    call.mismatch("the first argument", "a tensor, a vector, a dictionary, a module or a loss",
                  handle);
  }
  const Conversion conversion = read_conversion(call, arguments);
  if (const nn::ModulePointer module = module_of(object)) {
    convert_module(*module, conversion);
    return k::null();
  }
  Tensors converted = tensors_of(object);
  for (Tensor& tensor : converted) tensor = conversion.properties.convert(tensor, conversion.async);
  auto next = converted.begin();
  for (Tensor* slot : member_slots(call, object)) *slot = conversion.properties.flag(*next++);
  return k::null();
}

Value convert_copy(Call& call, View x) {
  Reader arguments(x, call);
  const Tensor& source = need_defined(call, arguments.next("t"), "the first argument");
  const auto [properties, async] = read_conversion(call, arguments);
  const Tensor converted = properties.convert(source, async);
  if (!converted.is_same(source)) return call.handle(properties.flag(converted));
  // A clone is never pinned, so it is converted again.
  return call.handle(properties.apply(tensor::annotated_like(source.clone(), source)));
}

}  // namespace

void add_conversion_functions(Functions& functions) {
  add(functions, {
                     {"copyto", "(t;options;async=0b) | (t;example;async=0b)",
                      "A copy of a tensor, with other options.", convert_copy, Access::reads},
                     {"to", "(handle;options;async=0b) | (handle;example;async=0b)",
                      "Changes the device, dtype or other options of tensors, a module or a loss.",
                      convert_in_place},
                 });
}

}  // namespace kiln::api
