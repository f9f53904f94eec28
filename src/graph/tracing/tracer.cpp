#include "graph/tracing/tracer.h"

#include <ATen/record_function.h>
#include <c10/util/ScopeExit.h>

#include <deque>

#include "graph/tracing/call.h"
#include "graph/tracing/memory.h"
#include "nn/kind.h"
#include "nn/tracing.h"
#include "tensor/random_state.h"

namespace kiln::graph {
namespace {

const Rule* rule_for(const std::string& name) {
  static const Rules rules = [] {
    Rules all;
    for (const auto add : {add_elementwise_rules, add_moving_rules, add_product_rules,
                           add_reduction_rules, add_window_rules}) {
      add(all);
    }
    return all;
  }();
  const auto found = rules.find(name);
  return found == rules.end() ? nullptr : &found->second;
}

// Whether an operator looks only at the sizes and types of its arguments.
bool ignores_values(std::string_view name) {
  constexpr std::string_view names[] = {"empty_like",
                                        "zeros_like",
                                        "ones_like",
                                        "full_like",
                                        "new_empty",
                                        "new_empty_strided",
                                        "new_zeros",
                                        "new_ones",
                                        "new_full",
                                        "is_same_size",
                                        "_assert_tensor_metadata"};
  return std::ranges::count(names, name) > 0 || name.starts_with("sym_");
}

bool is_written(const c10::Argument& argument) {
  return argument.alias_info() && argument.alias_info()->isWrite();
}

bool rule_gives(const Rule& rule, at::ScalarType type) {
  const int sort = type == at::kFloat || type == at::kDouble ? Rule::numbers
                   : type == at::kBool                       ? Rule::booleans
                   : holds_indices(type)                     ? Rule::indices
                                                             : 0;
  return (rule.gives & sort) != 0;
}

// A module or an operator that is running.
struct Scope {
  // Whether the calls inside the scope are recorded. If not, the scope is recorded as a whole when
  // it ends, or ignored.
  bool is_open = false;
  bool is_recorded = false;
  std::optional<std::string> failure;  // why the calls inside could not be recorded
  TracedOperands traced;
  std::string path, label;

  // For an operator.
  std::optional<c10::OperatorHandle> op;
  std::string name;  // without its namespace, and the underscore of a form that works in place
  std::vector<c10::IValue> arguments;
  bool writes = false;
};

class Tracer final : public nn::ModuleListener {
 public:
  Tracer(nn::Module& root, bool traces_callbacks) : traces_callbacks_(traces_callbacks) {
    for (const nn::Node& node : root.nodes()) paths_.try_emplace(node.module.get(), node.path);
  }

  Trace run(nn::Module& root, const Tensors& examples, size_t outputs);

  void note_read_back(const Tensor& tensor) override {
    if (is_listening() && memory_.is_traced(tensor)) scopes_.back().failure = "reads values back";
  }
  Tensors run_module(nn::Module& module, const Tensors& inputs,
                     c10::function_ref<Tensors()> forward) override;

 private:
  static Tracer* running() { return dynamic_cast<Tracer*>(ModuleListener::current()); }
  bool is_listening() const { return scopes_.back().is_open && !scopes_.back().failure; }

  // Runs the tracer's own work without tracing it. A failure is noted in the innermost scope.
  void attempt(c10::function_ref<void()> work);
  TracedOperands traced_among(const Tensors& tensors) const;
  void add_externals(const Scope& scope, const Tensors& results, size_t first, bool runs_alone,
                     const std::function<Tensors(const Tensors&)>& function);

  void begin_operator(const at::RecordFunction& event);
  void open_operator(Scope& scope, const at::RecordFunction& event);
  void end_operator(const at::RecordFunction& event);
  void record_operator(const Scope& scope, const Tensors& results);
  size_t apply_rule(const Scope& scope, const Tensors& results);
  void record_module(const Scope& scope, nn::Module& module, const Tensors& inputs,
                     const Tensors& results);

  const bool traces_callbacks_;
  std::unordered_map<const nn::Module*, std::string> paths_;
  Builder builder_;
  TracedMemory memory_;
  std::deque<Scope> scopes_;
  std::optional<std::string> refusal_;
};

void Tracer::attempt(c10::function_ref<void()> work) {
  const tensor::Untraced unseen;
  try {
    work();
  } catch (const Unsupported& error) {
    scopes_.back().failure = error.what();
  } catch (const std::exception&) {
    scopes_.back().failure = "does something that a plan cannot record";
  }
}

TracedOperands Tracer::traced_among(const Tensors& tensors) const {
  TracedOperands traced;
  for (const Tensor& tensor : tensors) {
    if (!memory_.is_traced(tensor) || tensor.numel() == 0) continue;
    traced.push_back({tensor, memory_.read(tensor), tensor._version()});
  }
  return traced;
}

// Each result from `first` on is a node of its own, so that one which is not read costs nothing.
// `function` takes the traced operands.
void Tracer::add_externals(const Scope& scope, const Tensors& results, size_t first,
                           bool runs_alone,
                           const std::function<Tensors(const Tensors&)>& function) {
  External external{.runs_alone = runs_alone};
  Tensors operands;
  for (const auto& [tensor, addresses, version] : scope.traced) {
    external.operands.push_back({addresses.sizes().vec(), tensor.scalar_type()});
    operands.push_back(addresses);
  }
  for (size_t i = first; i < results.size(); ++i) {
    const Tensor& result = results[i];
    if (!result.defined()) continue;
    external.function = [function, i](const Tensors& given) { return function(given).at(i); };
    if (result.numel() == 0 && i > 0) continue;
    const Term term =
        builder_.add(external, operands, result.sizes().vec(), holds_indices(result.scalar_type()));
    memory_.write(result, term.addresses);
  }
}

void Tracer::begin_operator(const at::RecordFunction& event) {
  Scope scope{.path = scopes_.back().path, .label = scopes_.back().label};
  if (is_listening()) attempt([&] { open_operator(scope, event); });
  if (!is_listening()) scope = {};
  scopes_.push_back(std::move(scope));
}

void Tracer::open_operator(Scope& scope, const at::RecordFunction& event) {
  const std::optional<c10::OperatorName> name = event.operator_name();
  const auto op = name ? c10::Dispatcher::singleton().findSchema(*name) : std::nullopt;
  if (!name || !op) throw Unsupported("calls an operator that has no schema");
  scope.op = op;
  const std::vector<c10::Argument>& formals = op->schema().arguments();
  scope.arguments.assign(event.inputs().end() - formals.size(), event.inputs().end());
  scope.name = name->name.substr(name->name.rfind(':') + 1);
  // An in-place operator that changes only a tensor's sizes leaves its storage as it is.
  const bool reshapes = op->hasTag(at::Tag::inplace_view) && scope.name != "set_" &&
                        !scope.name.starts_with("resize");
  if (reshapes || ignores_values(scope.name)) return;
  scope.writes = !formals.empty() && is_written(formals[0]);
  if (scope.writes && scope.name.ends_with('_')) scope.name.pop_back();
  if (scope.label.empty()) scope.label = scope.name;

  const Tensors tensors = tensors_in(scope.arguments);
  const auto is_traced = [&](const Tensor& tensor) { return memory_.is_traced(tensor); };
  scope.is_recorded = std::ranges::any_of(tensors, is_traced);
  // A composite operator that has no rule is recorded as the operators that it calls.
  scope.is_open = scope.is_recorded && !rule_for(scope.name) &&
                  scope.op->hasKernelForDispatchKey(c10::DispatchKey::CompositeImplicitAutograd) &&
                  !scope.op->hasKernelForDispatchKey(c10::DispatchKey::CPU);
  for (size_t i = 0; i < formals.size(); ++i) {
    if (!is_written(formals[i])) continue;
    if (scope.is_recorded && (i > 0 || !scope.arguments[0].isTensor() || scope.name == "set")) {
      throw Unsupported(text("calls ", scope.name, " with a tensor to write to"));
    }
    for (const Tensor& target : tensors_in(scope.arguments[i])) {
      const bool is_replaced = scope.name == "copy" && target.nbytes() == target.storage().nbytes();
      memory_.prepare_write(target, scope.is_recorded && !is_replaced, builder_);
    }
  }
  scope.traced = traced_among(tensors);
}

void Tracer::end_operator(const at::RecordFunction& event) {
  const Scope scope = std::move(scopes_.back());
  scopes_.pop_back();
  if (!scope.op) return;
  attempt([&] {
    const size_t returns = scope.op->schema().returns().size();
    // The operator threw. Even if the error is caught, the operator may have written something.
    if (event.outputs().size() < returns) throw Unsupported("goes on after an error");
    const Tensors results =
        tensors_in(c10::ArrayRef(event.outputs()).slice(event.outputs().size() - returns));
    if (scope.is_recorded) return record_operator(scope, results);
    // A view of a weight is no new tensor.
    const Tensors given = tensors_in(scope.arguments);
    for (const Tensor& result : results) {
      const auto is_viewed = [&](const Tensor& other) {
        return other.has_storage() && result.has_storage() && result.is_alias_of(other);
      };
      if (std::ranges::none_of(given, is_viewed))
        memory_.note_made(result, scope.name.find("empty") != std::string::npos);
    }
  });
}

// Returns how many of the results the rule recorded.
size_t Tracer::apply_rule(const Scope& scope, const Tensors& results) {
  const Rule* rule = rule_for(scope.name);
  if (!rule || !scope.op || !rule_gives(*rule, results[0].scalar_type())) return 0;
  Terms terms;
  try {
    terms = rule->lower({builder_, *scope.op, scope.arguments, scope.traced, results});
  } catch (const Unsupported&) {
    return 0;
  } catch (const c10::Error&) {  // an argument that is not of the type that the rule expects
    return 0;
  }
  const size_t count = std::min(terms.size(), results.size());
  for (size_t i = 0; i < count; ++i) {
    memory_.write(results[i], terms[i].addresses.reshape(results[i].sizes()));
  }
  return count;
}

void Tracer::record_operator(const Scope& scope, const Tensors& results) {
  if (results.empty()) {
    if (scope.is_open && !scope.failure) return;
    throw Unsupported("reads values back");
  }
  // A composite operator is already recorded as its parts, unless it filled a result by itself.
  const auto is_blank = [&](const Tensor& result) { return memory_.is_blank(result); };
  if (scope.is_open && !scope.failure && std::ranges::none_of(results, is_blank)) return;
  const auto is_view = [&](const Tensor& result) { return memory_.is_traced(result); };
  if (!scope.is_open && !scope.writes && std::ranges::all_of(results, is_view)) return;
  builder_.module = scope.path;
  builder_.label = scope.label;
  const size_t lowered = apply_rule(scope, results);
  if (lowered == results.size() || !scope.op) return;

  // The call keeps copies of its constants, and an empty tensor marks each traced operand's place.
  std::vector<c10::IValue> arguments;
  size_t next = 0;
  std::vector<bool> are_traced;
  arguments.reserve(scope.arguments.size());
  for (const c10::IValue& argument : scope.arguments) {
    arguments.push_back(with_tensors(argument, [&](const Tensor& tensor) {
      const bool is_traced =
          next < scope.traced.size() && scope.traced[next].tensor.is_same(tensor);
      next += is_traced;
      are_traced.push_back(is_traced);
      if (is_traced) return at::empty({0});
      // A wrapped number must stay one, since it affects type promotion.
      return tensor.unsafeGetTensorImpl()->is_wrapped_number() ? tensor : tensor.detach().clone();
    }));
  }
  builder_.label = scope.label;
  add_externals(
      scope, results, lowered, false,
      [op = *scope.op, arguments, are_traced, writes = scope.writes](const Tensors& given) {
        std::vector<c10::IValue> all = arguments;
        size_t place = 0, taken = 0;
        for (c10::IValue& argument : all) {
          argument = with_tensors(argument, [&](const Tensor& tensor) {
            if (are_traced[place++]) return given[taken++];
            return writes && place == 1 ? tensor.clone() : tensor;
          });
        }
        return run_operator(op, std::move(all));
      });
}

Tensors Tracer::run_module(nn::Module& module, const Tensors& inputs,
                           c10::function_ref<Tensors()> forward) {
  if (!is_listening()) return forward();
  const nn::Kind& kind = module.kind();
  const bool is_callback = kind.has(nn::Trait::calls_q);
  const auto path = paths_.find(&module);
  const bool is_one_node = kind.curves || (kind.changes_itself && kind.changes_itself(module));
  Scope scope{.is_open = is_callback ? traces_callbacks_ : !is_one_node,
              .path = path == paths_.end() ? scopes_.back().path : path->second};
  // A layer's nodes are labelled with the layer's name, and other nodes with their operator's.
  if (module.children().empty() && !is_callback && !kind.has(nn::Trait::runs_a_program)) {
    scope.label = kind.name;
  }
  attempt([&] { scope.traced = traced_among(inputs); });
  if (!is_listening()) return forward();

  Tensors results;
  {
    std::swap(scopes_.emplace_back(), scope);
    const auto leave = c10::make_scope_exit([&] {
      std::swap(scopes_.back(), scope);
      scopes_.pop_back();
    });
    results = forward();
  }
  if (scope.is_open && !scope.failure) return results;
  if (is_callback && scope.failure && !refusal_) {
    const std::string& name = module.name().empty() ? scope.path : module.name();
    refusal_ = text("the callback", name.empty() ? "" : " `", name, " cannot be traced, since it ",
                    *scope.failure);
  }
  attempt([&] { record_module(scope, module, inputs, results); });
  return results;
}

void Tracer::record_module(const Scope& scope, nn::Module& module, const Tensors& inputs,
                           const Tensors& results) {
  if (scope.traced.empty()) throw Unsupported("runs a module that has no input");
  for (const auto& [tensor, addresses, version] : scope.traced) {
    if (tensor._version() != version) memory_.invalidate(tensor);
  }
  builder_.module = scope.path;
  builder_.label = module.kind().name;
  if (const auto curves_of = module.kind().curves) {
    const auto [knots, values] = curves_of(module);
    const Interpolate curves{knots.to(at::kFloat, false, true), values.to(at::kFloat)};
    const Term term = builder_.add(curves, {scope.traced[0].addresses}, results[0].sizes().vec());
    return memory_.write(results[0], term.addresses);
  }
  Tensors fixed;
  std::vector<size_t> traced_positions;
  for (const Tensor& input : inputs) {
    const size_t next = traced_positions.size();
    const bool is_traced = next < scope.traced.size() && scope.traced[next].tensor.is_same(input);
    if (is_traced) traced_positions.push_back(fixed.size());
    fixed.push_back(is_traced || !input.defined() ? Tensor() : input.detach().clone());
  }
  add_externals(
      scope, results, 0, module.calls_q() || module.writes_when_evaluated(),
      [module = module.shared_from_this(), fixed, traced_positions](const Tensors& given) {
        Tensors all = fixed;
        for (Tensor& input : all) input = input.defined() ? input.clone() : input;
        for (size_t i = 0; i < given.size(); ++i) all[traced_positions[i]] = given[i];
        return module->forward(all);
      });
}

Trace Tracer::run(nn::Module& root, const Tensors& examples, size_t outputs) {
  const tensor::Untraced outer;  // a callback of another trace may be compiling
  Tensors inputs;
  builder_.label = "input";
  for (const Tensor& example : examples) {
    const Term input =
        builder_.add(Input(), {}, example.sizes().vec(), holds_indices(example.scalar_type()));
    memory_.write(inputs.emplace_back(example.clone(at::MemoryFormat::Contiguous)),
                  input.addresses);
  }
  scopes_.push_back({.is_open = true});
  const Tensor random_state = tensor::random_state();
  Tensors results;
  {
    // One pair of observers serves all the traces of a thread.
    thread_local int traces = 0;
    thread_local at::CallbackHandle observers = 0;
    if (traces++ == 0) {
      observers = at::addThreadLocalCallback(
          at::RecordFunctionCallback(
              [](const at::RecordFunction& event) -> std::unique_ptr<at::ObserverContext> {
                if (Tracer* tracer = running()) tracer->begin_operator(event);
                return nullptr;
              },
              [](const at::RecordFunction& event, at::ObserverContext*) {
                if (Tracer* tracer = running()) tracer->end_operator(event);
              })
              .needsInputs(true)
              .needsOutputs(true)
              .scopes({at::RecordScope::FUNCTION}));
    }
    const auto stop = c10::make_scope_exit([] {
      TraceListener::current() = nullptr;
      if (--traces == 0) at::removeCallback(observers);
    });
    TraceListener::current() = this;
    results = root.forward(inputs);
  }
  if (refusal_) fail(*refusal_);
  if (const auto& failure = scopes_.back().failure) throw Unsupported(*failure);
  if (!tensor::random_state().equal(random_state)) throw Unsupported("draws random numbers");

  Trace trace{.padding = builder_.padding};
  results.resize(outputs);
  for (const Tensor& result : results) {
    if (!result.defined()) throw Unsupported("gives an undefined result");
    const Tensor addresses =
        memory_.is_traced(result)
            ? memory_.read(result)
            : builder_.constant(result, holds_indices(result.scalar_type())).addresses;
    builder_.graph.outputs.push_back(builder_.operand(addresses));
    trace.output_sizes.push_back(result.sizes().vec());
  }
  trace.graph = std::move(builder_.graph);
  return trace;
}

}  // namespace

Trace trace(nn::Module& root, const Tensors& inputs, size_t outputs, bool traces_callbacks) {
  return Tracer(root, traces_callbacks).run(root, inputs, outputs);
}

}  // namespace kiln::graph
