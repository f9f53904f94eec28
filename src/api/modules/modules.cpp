// Defining, extending and copying modules.
#include "api/inspection/report.h"
#include "api/modules/catalog.h"
#include "api/modules/definition.h"
#include "api/settings.h"
#include "tensor/annotations.h"

namespace kiln::api {
namespace {

Value depth_value_pair(Value depth, View definition) {
  k::List pair;
  pair.add(std::move(depth)).add(Value::retain(definition));
  return std::move(pair).general();
}

Value define_or_read_module(Call& call, View x) {
  const View first = x.is_general_list() && x.count() > 1 ? x.child(0) : x;
  if (!call.object(first)) return call.handle(build_module(call, x));
  Reader arguments(x, call);
  const nn::ModulePointer module = need_module_tree(call, arguments.next("the module"));
  if (arguments.done() && optimizer_of(*call.object(first))) return call.handle(module);
  if (const auto all = read_all_options(arguments)) {
    return report_module(*module, {.all_options = *all, .values = false});
  }
  if (arguments.remaining() == 1) {
    extend_module(call, module, arguments.next("the definition"));
    return k::null();
  }
  const auto depth = arguments.need<int64_t>("depth");
  const View definition = arguments.next("the definition");
  arguments.finish();
  extend_module(call, module, depth_value_pair(k::integer(depth), definition));
  return k::null();
}

Value sequence(Call& call, View x) {
  if (x.symbol()) return Value::retain(x);
  if ((!x.is_general_list() && x.type() != k::type::symbol) || x.count() == 0) {
    call.mismatch("the argument", "a list of definitions", x);
  }
  k::List tree;
  for (const View item : k::Items(x)) {
    if (item.is_atom() && !item.symbol()) call.mismatch("each item", "a symbol or a list", item);
    k::List enlisted;
    enlisted.add(Value::retain(item));
    tree.add(tree.size() == 0 ? Value::retain(item) : std::move(enlisted).collapsed());
  }
  return std::move(tree).general();
}

Value tree_to_pairs(Call&, View x) {
  k::List pairs;
  for (const Layer& layer : flatten_tree(x)) {
    pairs.add(depth_value_pair(k::integer(layer.depth), layer.definition));
  }
  return std::move(pairs).general();
}

// The tree whose root is at `next`, which moves past it.
Value nest_layers(const std::vector<Layer>& layers, size_t& next, int64_t level) {
  if (level > nn::max_depth) fail("modules nest past the limit of ", nn::max_depth);
  const Layer& root = layers[next++];
  k::List tree;
  tree.add(Value::retain(root.definition));
  while (next < layers.size() && layers[next].depth > root.depth &&
         layers[next].depth - 1 == root.depth) {
    tree.add(nest_layers(layers, next, level + 1));
  }
  return std::move(tree).collapsed();
}

Value pairs_to_tree(Call& call, View x) {
  const auto layers = depth_value_pairs(x);
  if (!layers) call.mismatch("the argument", "(depth;definition), or a list of those", x);
  size_t next = 0;
  Value tree = nest_layers(*layers, next, 0);
  if (next < layers->size()) {
    fail("depth ", (*layers)[next].depth,
         " cannot come here: there is one root, and each child is ", "one deeper than its parent");
  }
  return tree;
}

Value clone_object(Call& call, View x) {
  const Object& object = call.need_object(x, "the argument");
  if (std::holds_alternative<Tensor>(object)) {
    const Tensor original = call.tensor(x, "the argument");
    return call.handle(tensor::annotated_like(original.detach().clone(), original));
  }
  if (!module_of(object) && !optimizer_of(object)) {
    call.mismatch("the argument", "a tensor, a module, a model or an optimizer", x);
  }
  nn::ModulePointer copy = need_module_tree(call, x)->clone();
  return std::holds_alternative<nn::Loss>(object) ? call.handle(nn::Loss{std::move(copy)})
                                                  : call.handle(std::move(copy));
}

Value training_flag(Call& call, View x) {
  Reader arguments(x, call);
  const nn::ModulePointer module = need_module_tree(call, arguments.next("module"));
  if (arguments.done()) return k::boolean(module->training());
  const bool training = arguments.need<bool>("flag");
  arguments.finish();
  for (const nn::Node& node : module->nodes()) node.module->set_training(training);
  return k::null();
}

}  // namespace

void add_definition_functions(Functions& functions) {
  add(functions,
      {
          {"clone", "t | m | model | o", "A deep copy of a tensor, or of the module.", clone_object,
           Access::reads},
          {"dv", "tree", "Flattens a tree to (depth;definition) pairs.", tree_to_pairs,
           Access::reads},
          {"module",
           "tree | pairs | state | (m;alloptions?) | (m;tree, pairs, state or m2) | "
           "(m;depth;definition or m2) | model | o",
           "Makes a module, reports its definition, adds to it, or extracts it.",
           define_or_read_module},
          {"seq", "(parent;child..)", "A two-level tree for `module`.", sequence, Access::reads},
          {"training", "m | (m;flag)", "Reads or sets the training flag.", training_flag},
          {"tree", "(depth;definition) | pairs", "Nests (depth;definition) pairs into a tree.",
           pairs_to_tree, Access::reads},
      });
}

}  // namespace kiln::api
