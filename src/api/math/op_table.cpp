// Makes a q function of each row of the op table (ops/op.h). A result goes back as a q array, as a
// handle, or into an output tensor that the caller gave.
#include "api/math/catalog.h"
#include "ops/caller.h"

namespace kiln::api {
namespace {

// The leading members of a vector are overwritten, and any further results appended.
void write_outputs(Tensors& outputs, const Tensors& results) {
  const auto is_reused = [&](size_t i) { return i < outputs.size() && outputs[i].defined(); };
  for (size_t i = 0; i < results.size(); ++i) {
    check_output(is_reused(i) ? outputs[i] : results[i], results[i]);
  }
  outputs.resize(std::max(outputs.size(), results.size()));
  for (size_t i = 0; i < results.size(); ++i) {
    if (is_reused(i)) {
      write_output(outputs[i], results[i]);
    } else {
      outputs[i] = results[i];
    }
  }
}

// Undefined unless the argument is one or two tensor handles that the op can take as they are.
Tensor call_on_handles(const ops::Caller& caller, View x) {
  const bool is_pair = x.is_general_list() && x.count() == 2;
  std::array operands{handles::tensor_in(is_pair ? x.child(0) : x),
                      is_pair ? handles::tensor_in(x.child(1)) : Tensor()};
  if (!operands[0].defined() || operands[1].defined() != is_pair) return {};
  return caller.call_directly(std::span(operands).first(is_pair ? 2 : 1));
}

Value call_op(const ops::Op& op, const ops::Caller& caller, Call& call, View x) {
  if (Tensor result = call_on_handles(caller, x); result.defined()) {
    return call.handle(std::move(result));
  }
  ops::BoundCall bound = caller.bind(x, call);
  if (bound.in_place || bound.output) ObjectLock::switch_to(Access::changes);
  Tensors results = bound.run();
  if (bound.in_place) return k::null();
  if (results.size() > 1) {
    if (!bound.output) return bound.has_handle ? call.handle(results) : tensor::to_q(results);
    write_outputs(call.need<Tensors>(*bound.output, "vout"), results);
    return k::null();
  }
  if (!bound.output) {
    return bound.has_handle ? call.handle(std::move(results[0])) : tensor::to_q(results[0]);
  }
  const Tensor output = call.need<Tensor>(*bound.output, "out");
  write_output(output, op.output == ops::Output::any_type ? results[0].to(at::kBool) : results[0]);
  return k::null();
}

}  // namespace

void add_op_functions(Functions& functions, const ops::Ops& table) {
  for (const ops::Op& op : table) {
    const auto caller = std::make_shared<ops::Caller>(op);
    functions.push_back(
        {op.name, [caller] { return caller->usage(); }, "As " + op.pytorch + ".",
         [&op, caller](Call& call, View x) { return call_op(op, *caller, call, x); },
         Access::reads});
  }
}

}  // namespace kiln::api
