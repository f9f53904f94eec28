// Views of a tensor in another shape.
#include "api/tensors/catalog.h"
#include "api/tensors/members.h"
#include "ops/naming.h"
#include "tensor/memory.h"

namespace kiln::api {
namespace {

// The handle is looked up at once, so that later arguments can use its dimensions' names.
View next_operand(Call& call, Reader& arguments) {
  const View operand = arguments.next("x");
  call.object(operand);
  return operand;
}

template <Tensor (*shape)(const Tensor&, const Longs&)>
Value with_size(Call& call, View x) {
  Reader arguments(x, call);
  const Tensor input = call.tensor(arguments.next("x"), "x");
  const Longs size = read_size(call, arguments);
  arguments.finish();
  return call.answer(shape(input, size));
}

Tensor reshaped_to(const Tensor& x, const Longs& size) { return x.reshape(size); }
Tensor viewed_as(const Tensor& x, const Longs& size) { return x.view(size); }

// The view takes no memory, but whatever reads it visits every element.
Tensor expanded_to(const Tensor& x, const Longs& size) {
  Tensor result = x.expand(size);
  tensor::check_dense_fits(result.sizes(), result.scalar_type());
  return tensor::with_names(result, tensor::names_of(x));
}

Value permute_dimensions(Call& call, View x) {
  Reader arguments(x, call);
  const Tensor input = call.tensor(arguments.next("x"), "x");
  const auto dims = arguments.need<Longs>("dims");
  arguments.finish();
  const Tensor view = input.permute(dims);
  return call.answer(
      tensor::with_names(view, ops::result_names({.name = "permute", .dims = dims}, {&input, 1})));
}

Value index_dimension(Call& call, View x) {
  Reader arguments(x, call);
  const Tensor input = call.tensor(arguments.next("x"), "x");
  const auto dim = arguments.need<int64_t>("dim");
  const View index = arguments.next("index");
  arguments.finish();
  return call.answer(index_along(call, input, dim, index));
}

Value narrow_dimension(Call& call, View x) {
  Reader arguments(x, call);
  const View input = next_operand(call, arguments);
  const auto dim = arguments.need<int64_t>("dim");
  const auto start = arguments.need<int64_t>("start");
  const auto length = arguments.need<int64_t>("length");
  arguments.finish();
  const auto* vector = call.find<Tensors>(input);
  if (!vector) return call.answer(call.tensor(input, "x").narrow(dim, start, length));
  Tensors views = *vector;
  for (Tensor& view : views) {
    if (!view.defined()) fail("the vector holds an undefined tensor");
    view = view.narrow(dim, start, length);
  }
  return call.handle(std::move(views));
}

// Reads the final flag, and gives the view or makes the same change in place.
Value view_or_change(Call& call, Reader& arguments, View input, const ops::Operation& operation,
                     c10::function_ref<Tensor(const Tensor&, bool)> change) {
  const bool in_place = arguments.maybe<bool>().value_or(false) && call.object(input);
  arguments.finish();
  if (in_place) ObjectLock::switch_to(Access::changes);
  const Tensor tensor = call.tensor(input, "x");
  const tensor::Names names = ops::result_names(operation, {&tensor, 1});
  if (!in_place) return call.answer(tensor::with_names(change(tensor, false), names));
  tensor::with_names(change(tensor, true), names);
  // A gradient left from the old shape would no longer fit.
  tensor.mutable_grad().reset();
  return k::null();
}

Value squeeze_dimensions(Call& call, View x) {
  Reader arguments = array_arguments(call, x);
  const View input = next_operand(call, arguments);
  auto dim = arguments.maybe_dimension();
  if (!dim) dim = arguments.maybe<std::optional<int64_t>>().value_or(std::nullopt);
  const ops::Operation operation{.name = "squeeze", .dims = dim ? Longs{*dim} : Longs()};
  return view_or_change(call, arguments, input, operation,
                        [&](const Tensor& t, bool in_place) -> Tensor {
                          if (dim) return in_place ? t.squeeze_(*dim) : t.squeeze(*dim);
                          return in_place ? t.squeeze_() : t.squeeze();
                        });
}

Value unsqueeze_dimension(Call& call, View x) {
  Reader arguments(x, call);
  const View input = next_operand(call, arguments);
  const int64_t dim = read_new_dimension(arguments);
  return view_or_change(call, arguments, input, {"unsqueeze"},
                        [&](const Tensor& t, bool in_place) -> Tensor {
                          tensor::check_sizes(Longs(t.dim() + 1));
                          return in_place ? t.unsqueeze_(dim) : t.unsqueeze(dim);
                        });
}

Value transpose_dimensions(Call& call, View x) {
  if (x.is_atom() || x.is_simple_list()) return Value::retain(x);
  Reader arguments = array_arguments(call, x);
  const View input = next_operand(call, arguments);
  const auto first = arguments.maybe_dimension();
  const int64_t second = first ? arguments.need<int64_t>("dim1") : 0;
  const ops::Operation operation{.name = "transpose",
                                 .dims = first ? Longs{*first, second} : Longs()};
  return view_or_change(
      call, arguments, input, operation, [&](const Tensor& t, bool in_place) -> Tensor {
        if (first) return in_place ? t.transpose_(*first, second) : t.transpose(*first, second);
        if (t.dim() > 2) fail("dim0 and dim1 are needed for a tensor of ", t.dim(), " dimensions");
        return in_place ? t.t_() : t.t();
      });
}

}  // namespace

void add_shape_functions(Functions& functions) {
  constexpr const char* sized = "(x;size) | (x;t)";
  add(functions,
      {
          {"expand", sized, "A view that repeats dimensions of size 1.", with_size<expanded_to>,
           Access::reads},
          {"index", "(x;dim;index)", "The slice at one index, or the slices at several.",
           index_dimension, Access::reads},
          {"narrow", "(x;dim;start;length) | (v;dim;start;length)", "A view of a run of slices.",
           narrow_dimension, Access::reads},
          {"permute", "(x;dims)", "A view with the dimensions in another order.",
           permute_dimensions, Access::reads},
          {"reshape", sized, "The same elements in another shape, as a view if possible.",
           with_size<reshaped_to>, Access::reads},
          {"squeeze", "x | (x;dim?;inplace=0b)", "Removes dimensions of size 1.",
           squeeze_dimensions, Access::reads},
          {"transpose", "x | (x;inplace) | (x;dim0;dim1;inplace=0b)", "Swaps two dimensions.",
           transpose_dimensions, Access::reads},
          {"unsqueeze", "(x;dim;inplace=0b)", "Inserts a dimension of size 1.", unsqueeze_dimension,
           Access::reads},
          {"View", sized, "A view of the same elements in another shape.", with_size<viewed_as>,
           Access::reads},
      });
}

}  // namespace kiln::api
