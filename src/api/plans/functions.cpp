// Making plans. The functions that use a plan are in src/score_api.
#include "score_api/functions.h"

#include "api/function.h"
#include "compile/compile.h"
#include "plan/plan.h"

namespace kiln::api {
namespace {

Value compile_plan(Call& call, View first) {
  const auto* model = call.find<train::ModelPointer>(first);
  const auto* bare = call.find<nn::ModulePointer>(first);
  if (!model && !bare) call.mismatch("the first argument", "a model or a module", first);
  const auto settings =
      compile::settings_signature().read<compile::Settings>(call.argument(1), call);
  const nn::ModulePointer module = model ? (*model)->module : *bare;
  const data::EncodingPointer encoding = model ? (*model)->encoding : nullptr;
  return call.handle(std::make_shared<plan::Plan>(compile::compile(*module, encoding, settings),
                                                  settings.plan_options(), kdb::ss));
}

}  // namespace

void add_plan_functions(Functions& functions) {
  add(functions, {{"compile", "[model or module;opts]",
                   "Freezes a network into a plan that scores rows quickly.", compile_plan,
                   Access::reads, 2}});
  for (const PlanFunction& each : plan_functions()) {
    functions.push_back({each.name, each.forms, each.summary, each.run, Access::none, each.rank,
                         each.has_list_form});
  }
}

}  // namespace kiln::api
