// Giving a tensor's dimensions names, and ordering them by those.
#include "api/function.h"
#include "tensor/annotations.h"
#include "tensor/dimension_names.h"

namespace kiln::api {
namespace {

tensor::Names read_dimension_names(Reader& arguments) {
  if (!arguments.peek("names").is_nothing()) return arguments.need<tensor::Names>("names");
  arguments.next("names");
  return {};
}

Value name_dimensions(Call& call, View x) {
  Reader arguments(x, call);
  const Tensor t = call.tensor(arguments.next("x"), "x");
  const tensor::Names names = read_dimension_names(arguments);
  arguments.finish();
  tensor::check_names(t, names.empty() ? tensor::Names(t.dim()) : names);
  return call.handle(tensor::with_names(tensor::annotated_like(t.alias(), t), names));
}

Value read_names(Call& call, View x) {
  const Tensor& t = call.need<Tensor>(x, "the argument");
  return k::symbols(t.defined() ? tensor::names_or_wildcards(t) : tensor::Names());
}

Value align_dimensions(Call& call, View x) {
  Reader arguments(x, call);
  const View handle = arguments.next("t");
  call.need<Tensor>(handle, "t");
  const tensor::Names order =
      call.find<Tensor>(arguments.peek("names"))
          ? tensor::names_or_wildcards(call.tensor(arguments.next(""), "names"))
          : read_dimension_names(arguments);
  arguments.finish();
  return call.handle(tensor::aligned(call.tensor(handle, "t"), order));
}

}  // namespace

void add_dimension_name_functions(Functions& functions) {
  add(functions,
      {
          {"align", "(t;names) | (t;example)",
           "A view with its dimensions in this order, and one of size 1 for each new name.",
           align_dimensions, Access::reads},
          {"dimnames", "t", "The name of each dimension, or a null.", read_names, Access::reads},
          {"named", "(x;names) | (t;::)", "A view whose dimensions have these names, or none.",
           name_dimensions, Access::reads},
      });
}

}  // namespace kiln::api
