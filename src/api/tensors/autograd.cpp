// Reading and clearing gradients.
#include "api/tensors/catalog.h"
#include "api/tensors/members.h"
#include "tensor/annotations.h"

namespace kiln::api {
namespace {

Value read_gradient(Call& call, View x) {
  return tensor_part(call, x, "gradient", [](const Tensor& tensor) {
    return tensor.defined() && (tensor.is_leaf() || tensor.retains_grad()) ? tensor.grad()
                                                                           : Tensor();
  });
}

Value detach_tensors(Call& call, View x) {
  Reader arguments(x, call);
  Object& object = need_tensors(call, arguments.next("the object"), "the first argument");
  const auto* single = std::get_if<Tensor>(&object);
  if (single && !arguments.maybe<bool>().value_or(false)) {
    arguments.finish();
    return call.handle(single->defined() ? tensor::annotated_like(single->detach(), *single)
                                         : Tensor());
  }
  std::optional<View> selection;
  if (!single && !arguments.done()) selection = arguments.next("the selection");
  arguments.finish();
  ObjectLock::switch_to(Access::changes);
  for (Tensor* tensor : member_slots(call, object, selection)) {
    if (!tensor->defined()) continue;
    // libtorch cannot detach a view in place.
    *tensor =
        tensor->is_view() ? tensor::annotated_like(tensor->detach(), *tensor) : tensor->detach_();
  }
  return k::null();
}

Value has_gradient_flag(const Tensor& tensor) { return k::boolean(tensor.requires_grad()); }

void set_gradient_flags(const Tensors& tensors, bool flag) {
  for (const Tensor& tensor : tensors) {
    if (tensor.requires_grad() == flag) continue;
    if (!tensor.defined()) fail("an undefined tensor cannot record gradients");
    if (!tensor.is_leaf()) fail("only a leaf's flag can be changed: detach the tensor instead");
    tensor::Properties{.gradient = flag}.convert(tensor);
  }
  for (const Tensor& tensor : tensors) tensor::Properties{.gradient = flag}.flag(tensor);
}

Value read_or_set_gradient_flag(Call& call, View x) {
  Reader arguments(x, call);
  const View handle = arguments.next("the object");
  if (arguments.done()) return map_parameters(call, handle, has_gradient_flag, k::type::boolean);
  std::optional<View> selection;
  if (!arguments.peek("flag").boolean()) selection = arguments.next("the selection");
  const auto flag = arguments.maybe<bool>();
  arguments.finish();

  if (flag) ObjectLock::switch_to(Access::changes);
  Object& object = call.need_object(handle, "the first argument");
  const nn::ModulePointer module = module_of(object);
  const Tensors tensors = selection ? selected_tensors(call, object, *selection)
                          : module  ? module->all_parameters().tensors()
                                    : tensors_of(object);
  if (flag) set_gradient_flags(tensors, *flag);
  if (flag || !selection) return k::null();
  if (selection->is_atom()) return has_gradient_flag(tensors.front());
  Value flags = map_list(tensors, has_gradient_flag, k::type::boolean);
  if (selection->type() != k::type::symbol) return flags;
  return k::dictionary(Value::retain(*selection), std::move(flags));
}

Value drop_gradients(Call& call, View x) {
  for (const Tensor& tensor : tensors_of(call.need_object(x, "the argument"))) {
    if (tensor.defined()) tensor.mutable_grad().reset();
  }
  return k::null();
}

// An optimizer drops its gradients, as PyTorch's do: a zero would still move its parameter.
Value zero_gradients(Call& call, View x) {
  const Object& object = call.need_object(x, "the argument");
  if (optimizer_of(object)) return drop_gradients(call, x);
  for (const Tensor& tensor : tensors_of(object)) {
    if (!tensor.defined()) continue;
    if (Tensor& gradient = tensor.mutable_grad(); gradient.defined()) {
      gradient = (gradient.requires_grad() ? gradient.detach() : gradient).zero_();
    }
  }
  return k::null();
}

}  // namespace

void add_autograd_functions(Functions& functions) {
  add(functions,
      {
          {"detach", "t | (t;inplace) | v | (v;indices) | d | (d;keys)",
           "The same data, outside the graph. Vectors and dictionaries are detached in place.",
           detach_tensors, Access::reads},
          {"gradflag", "handle | (handle;selection) | (handle;selection?;flag)",
           "Reads or sets whether gradients are recorded.", read_or_set_gradient_flag,
           Access::reads},
          {"grad", "t | enlist t", "The gradient, as an array or (enlisted) as a handle.",
           read_gradient, Access::reads},
          {"nograd", "handle", "Discards gradients.", drop_gradients},
          {"zerograd", "handle", "Zeroes gradients; an optimizer or a model discards them.",
           zero_gradients},
      });
}

}  // namespace kiln::api
