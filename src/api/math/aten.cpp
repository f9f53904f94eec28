// `aten`: any of ATen's operators, by name.
#include "api/math/aten.h"

#include "api/function.h"
#include "ops/aten/invocation.h"
#include "ops/aten/refusals.h"

namespace kiln::api {
namespace {

namespace aten = ops::aten;

Value signature_texts(const aten::Schemas& schemas) {
  k::List texts;
  for (const ops::Schema* schema : schemas) texts.add(k::string(schema->usage()));
  return std::move(texts).general();
}

// Whether every output was a handle, which leaves nothing to return.
bool fill_operator_outputs(const aten::Invocation& invocation, const Tensors& results) {
  auto filled = std::views::iota(size_t{0}, results.size()) |
                std::views::filter([&](size_t i) { return invocation.outputs[i].is_handle; });
  for (const size_t i : filled) check_output(invocation.outputs[i].tensor, results[i]);
  for (const size_t i : filled) write_output(invocation.outputs[i].tensor, results[i]);
  return std::ranges::all_of(invocation.outputs, &aten::Output::is_handle);
}

Value call_operator(Call& call, View x) {
  aten::Invocation invocation = aten::bind(x, call);
  if (invocation.changes_handle) ObjectLock::switch_to(Access::changes);
  Tensors results = aten::run(invocation);

  bool as_handle = invocation.has_handle;
  if (!invocation.outputs.empty()) {
    if (fill_operator_outputs(invocation, results)) return k::null();
    as_handle = false;
  }
  switch (invocation.schema->result) {
    case ops::Result::first_argument:
      return results.empty() ? k::null() : tensor::to_q(results.front());
    case ops::Result::tensor:
      return as_handle ? call.handle(std::move(results.front())) : tensor::to_q(results.front());
    case ops::Result::tensors:
      return as_handle ? call.handle(std::move(results)) : tensor::to_q(results);
    case ops::Result::dtype:
      return args::Codec<at::ScalarType>::write(results.front().scalar_type());
    case ops::Result::atom:
      break;
  }
  return tensor::to_q(results.front());
}

}  // namespace

bool is_operator(const std::string& name) { return aten::exists(name); }

Value operator_help(const std::string& name) { return signature_texts(aten::find(name)); }

Value operator_table() {
  k::Table table({{"operator"}, {"signatures"}});
  for (const std::string& name : aten::callable_names()) {
    table.add(k::symbol(name)).add(operator_help(name));
  }
  return std::move(table).finish();
}

Value refusal_table() {
  k::Table table({{"names"}, {"reason"}});
  for (const aten::Refusal& refusal : aten::refusals()) {
    table.add(k::string(refusal.names)).add(k::string(refusal.reason));
  }
  return std::move(table).finish();
}

void add_operator_functions(Functions& functions) {
  add(functions, {{"aten", "(name;argument..;keywords?)",
                   "Calls an ATen operator by name, or by name.overload. help(`aten;name) lists "
                   "its signatures.",
                   call_operator, Access::reads}});
}

}  // namespace kiln::api
