#include "api/function.h"
#include "api/inspection/report.h"
#include "api/settings.h"

namespace kiln::api {
namespace {

Value state(Call& call, View x) {
  Reader arguments(x, call);
  const View handle = arguments.next("the object");
  const Detail detail{read_all_options(arguments).value_or(true), true};
  arguments.finish();
  return std::visit(
      Overloaded{
          [&](const nn::ModulePointer& module) { return report_module(*module, detail); },
          [&](const nn::Loss& loss) { return report_loss(loss, detail); },
          [&](const optim::OptimizerPointer& held) { return report_optimizer(*held, detail); },
          [&](const train::ModelPointer& model) { return report_model(*model, detail); },
          [&](const auto&) -> Value {
            call.mismatch("the argument", "a module, a loss, an optimizer or a model", handle);
          },
      },
      std::as_const(call.need_object(handle, "the argument")));
}

}  // namespace

void add_state_functions(Functions& functions) {
  add(functions, {{"state", "handle | (handle;alloptions)",
                   "The definition and values of a module, loss, optimizer or model, as q data.",
                   state, Access::reads}});
}

}  // namespace kiln::api
