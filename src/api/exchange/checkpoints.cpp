// `save` and `load`.
#include "api/function.h"
#include "api/inspection/workflow_options.h"
#include "api/modules/catalog.h"
#include "args/path.h"
#include "io/checkpoint/checkpoint.h"
#include "plan/file.h"
#include "tensor/random_state.h"

namespace kiln::args {

template <>
struct Codec<io::CallbackFunctions> {
  static std::string expected() {
    return "a dictionary of functions, as lambdas, names or strings";
  }
  static std::optional<io::CallbackFunctions> read(View value, Objects& objects) {
    if (!k::Entries::fits(value)) return std::nullopt;
    io::CallbackFunctions functions;
    for (const auto& [label, function] : k::Entries(value)) {
      const auto given = Codec<QCode>::read(function, objects);
      if (!given || given->code.empty()) return std::nullopt;
      functions.emplace(label, *given);
    }
    return functions;
  }
  static Value write(const io::CallbackFunctions& functions) {
    k::Dictionary named;
    for (const auto& [label, given] : functions) named.add(label, Codec<QCode>::write(given));
    return std::move(named).finish();
  }
};

}  // namespace kiln::args

namespace kiln::api {
namespace {

struct CheckpointLoading {
  bool random = false;
  io::CallbackFunctions callbacks;
};

Value save_checkpoint_file(Call& call, View) {
  const auto path = args::read<Path>(call.argument(0), "the file", call);
  const Object& object = call.need_object(call.argument(1), "what is saved");
  if (const auto* plan = std::get_if<PlanPointer>(&object)) {
    // Avoids a deadlock: a callback holds its plan's lock while it waits for the lock on objects.
    ObjectLock::switch_to(Access::none);
    plan::save_plan(path, **plan);
  } else {
    io::save_object(path, savable(object));
  }
  return args::Codec<Path>::write(path);
}

Value load_checkpoint_file(Call& call, View x) {
  Reader arguments(x.string() ? k::Items::single(x) : k::Items(x), call);
  const auto path = arguments.need<Path>("the file");
  CheckpointLoading options;
  if (!arguments.done())
    options = load_signature().read<CheckpointLoading>(arguments.next("opts"), call);
  arguments.finish();

  if (plan::is_plan_file(path)) {
    if (options.random) fail(path.string(), " is a plan, and has no random state");
    return call.handle(plan::load_plan(path, kdb::ss));
  }
  const io::Callbacks callbacks{std::move(options.callbacks),
                                [&](nn::Module& module) { connect_callbacks(call, module); }};
  io::Checkpoint checkpoint = io::load_checkpoint(path, &callbacks);
  Value handle = call.handle(object_from(std::move(checkpoint.object)));
  if (options.random) {
    if (!checkpoint.random)
      fail(path.string(), " is from another program, and has no random state");
    tensor::set_random_state(checkpoint.random->get_state());
  }
  return handle;
}

}  // namespace

const args::Signature& load_signature() {
  static const args::Signature signature = args::describe<CheckpointLoading>(
      {args::option("random", &CheckpointLoading::random, "also restore the CPU's random state"),
       args::option("callbacks", &CheckpointLoading::callbacks,
                    "the function of each callback module, by name")});
  return signature;
}

void add_checkpoint_functions(Functions& functions) {
  add(functions,
      {{"load", "file | (file;opts)",
        "Reads what save wrote, weights from another program, or an ONNX or .pt2 network. "
        "Options: random, callbacks.",
        load_checkpoint_file, Access::reads},
       {"save", "[file;handle] | (file;handle)",
        "Writes any object to one safetensors file, or a plan with its state, atomically.",
        save_checkpoint_file, Access::reads, 2}});
}

}  // namespace kiln::api
