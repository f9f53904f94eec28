// `loss`: making, reading and applying a loss.
#include "api/inspection/report.h"
#include "api/layers/catalog.h"
#include "api/settings.h"
#include "nn/kind.h"

namespace kiln::api {
namespace {

Value create_loss(Call& call, View type, Views options) {
  const auto name = args::read<std::string>(type, "the type", call);
  const nn::Kind& kind = find_named(nn::loss_kinds(), "loss", name);
  return call.handle(nn::Loss{nn::Module::create(kind, kind.signature.bind(options, call))});
}

Value loss(Call& call, View x) {
  if (x.is_dictionary()) {
    const k::Entries state(x);
    const auto options = state.find("options");
    return create_loss(call, state.at("module"), options ? Views(&*options, 1) : Views());
  }
  Reader arguments(x, call);
  const View first = arguments.next("the type");
  if (!call.object(first)) return create_loss(call, first, arguments.rest());

  const auto* model = call.find<train::ModelPointer>(first);
  const nn::Loss held = model ? (*model)->loss : call.need<nn::Loss>(first, "the first argument");
  if (model && arguments.done()) return call.handle(held);
  if (const auto all = read_all_options(arguments)) return report_loss(held, {*all, false});
  const Tensors inputs = on_common_device(call.inputs(arguments.rest(), "the input"));
  return call.handle(held.module->forward(inputs).front());
}

}  // namespace

void add_loss_functions(Functions& functions) {
  add(functions, {{"loss",
                   "type | (type;options..) | state | (l;alloptions?) | (l;inputs..) | "
                   "(model;inputs..) | model",
                   "Makes a loss, reports its options, or applies it.", loss, Access::reads}});
}

}  // namespace kiln::api
