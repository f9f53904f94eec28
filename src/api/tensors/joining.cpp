// `cat` and `stack`.
#include "api/tensors/catalog.h"
#include "api/tensors/members.h"
#include "ops/naming.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::api {
namespace {

// Whether the first argument holds all the inputs, so that only dim and out can follow it.
bool first_holds_inputs(Call& call, View x) {
  if (!x.is_general_list() || x.is_boxed_long() || x.count() == 0) return false;
  const View first = x.child(0);
  if (call.object(first)) return call.find<Tensors>(first) != nullptr;
  if (!first.is_general_list()) return false;
  return x.count() == 1 || x.child(1).integer() || x.child(1).symbol() ||
         (call.object(x.child(1)) && !tensor::is_array(first));
}

// The inputs, in the dtype that holds them all.
Tensors inputs_to_join(Call& call, View list) {
  Tensors inputs;
  if (call.find<Tensors>(list)) {
    inputs = call.inputs(Views(&list, 1), "the inputs");
  } else {
    if (!list.is_general_list() && !call.object(list))
      call.mismatch("the inputs", "a vector, or a list of arrays or tensors", list);
    for (const View item : k::Items(list)) inputs.push_back(call.tensor(item, "each input"));
  }
  if (inputs.empty()) fail("there is nothing to join");
  at::ScalarType type = at::kBool;
  double elements = 0;
  for (const Tensor& input : inputs) {
    if (!input.defined()) fail("the vector holds an undefined tensor");
    type = at::promote_types(type, input.scalar_type());
    if (!input.is_sparse()) elements += static_cast<double>(input.numel());
  }
  check_fits_in_memory(elements * static_cast<double>(c10::elementSize(type)), "the result");
  for (Tensor& input : inputs) input = tensor::annotated_like(tensor::cast(input, type), input);
  return inputs;
}

template <bool stacks>
Value join_tensors(Call& call, View x) {
  Reader arguments(first_holds_inputs(call, x) ? k::Items(x) : k::Items::single(x), call);
  const Tensors inputs = inputs_to_join(call, arguments.next("the inputs"));
  const bool has_dim = !arguments.done() && arguments.peek("dim").is_atom();
  const int64_t dim = !has_dim ? 0
                      : stacks ? read_new_dimension(arguments)
                               : arguments.need<int64_t>("dim");
  const Tensor out = arguments.done() ? Tensor() : need_defined(call, arguments.next("out"), "out");
  arguments.finish();
  if (out.defined()) ObjectLock::switch_to(Access::changes);
  if (stacks) tensor::check_sizes(Longs(inputs.front().dim() + 1));
  const tensor::Names names = ops::result_names({stacks ? "stack" : "cat"}, inputs);
  Tensor result = tensor::with_names(stacks ? at::stack(inputs, dim) : at::cat(inputs, dim), names);
  // The sizes of empty or sparse inputs can add up to more than a long holds.
  tensor::check_sizes(result.sizes());
  if (!out.defined()) return call.answer(std::move(result));
  write_output(out, result);
  return k::null();
}

}  // namespace

void add_joining_functions(Functions& functions) {
  constexpr const char* forms = "(x1;x2;..) | v | (list or v;dim=0;out?)";
  add(functions, {
                     {"cat", forms, "Joins tensors along one of their dimensions.",
                      join_tensors<false>, Access::reads},
                     {"stack", forms, "Joins tensors along a new dimension.", join_tensors<true>,
                      Access::reads},
                 });
}

}  // namespace kiln::api
