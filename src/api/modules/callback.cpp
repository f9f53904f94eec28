// Calling q from inside a forward calculation.
#include "api/calling_q.h"
#include "api/modules/catalog.h"
#include "nn/composites/holders.h"

namespace kiln::api {
namespace {

Value apply_callback(const std::string& code, std::vector<Value> arguments) {
  const CallbackScope scope;
  std::array<kdb::K, 1 + nn::Callback::inputs.most> raw{};  // the first null ends the arguments
  for (size_t i = 0; i < arguments.size(); ++i) raw.at(i) = std::move(arguments[i]).release();
  return k::result_from_q(kdb::k(0, code.c_str(), raw[0], raw[1], raw[2], raw[3], kdb::K{}),
                          "callback");
}

Tensor invoke_callback(Ownership ownership, const std::string& code, nn::Module& module,
                       const Tensors& inputs) {
  // With manual handles this Call never succeeds, so it frees its handles however the callback
  // ends.
  Call temporary(ownership, {});
  std::vector<Value> arguments;
  arguments.reserve(1 + inputs.size());
  arguments.push_back(temporary.handle(module.shared_from_this()));
  for (const Tensor& input : inputs) arguments.push_back(temporary.handle(input));
  if (ownership == Ownership::automatic) temporary.succeed();

  const Value result = apply_callback(code, std::move(arguments));
  Call reading(ownership, {});
  Tensor output = reading.need<Tensor>(result, "the result of a callback");
  reading.take_over(result);
  reading.succeed();
  if (!output.defined()) fail("the result of a callback is an undefined tensor");
  return output;
}

Value callback_signatures(Call& call, View x) {
  if (!x.is_nothing()) call.mismatch("the argument", "empty", x);
  k::Table table({{"fn"}, {"in"}, {"out"}});
  std::vector<std::string> types;
  for (const char* function : {"{[m;x]}", "{[m;x;y]}", "{[m;x;y;z]}"}) {
    types.emplace_back("tensor");
    table.add(k::string(function));
    table.add(types.size() == 1 ? k::symbol("tensor") : k::symbols(types)).add(k::symbol("tensor"));
  }
  return std::move(table).finish();
}

}  // namespace

void connect_callbacks(Call& call, nn::Module& root) {
  for (const nn::Node& node : root.nodes()) {
    if (!node.module->kind().has(nn::Trait::calls_q)) continue;
    node.module->edit_options<nn::Callback>().invoke =
        std::bind_front(invoke_callback, call.ownership());
  }
}

void add_callback_functions(Functions& functions) {
  add(functions, {{"callbacks", "[]", "The signatures that a callback module's function may have.",
                   callback_signatures, Access::reads}});
}

}  // namespace kiln::api
