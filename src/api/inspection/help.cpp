// `help` and `options`, from the declarations.
#include "api/function.h"
#include "api/inspection/report.h"
#include "api/inspection/workflow_options.h"
#include "api/math/aten.h"
#include "api/modules/saved.h"
#include "api/settings.h"
#include "api/tables/fit_options.h"
#include "api/tensors/reports.h"
#include "api/training/backward.h"
#include "compile/settings.h"
#include "data/folds.h"
#include "nn/kind.h"
#include "tensor/dtype.h"

namespace kiln::api {
namespace {

bool is_ktorch_function(std::string_view name) {
  const auto found = std::ranges::find(all_functions(), name, &Function::name);
  return found != all_functions().end() && found->in_ktorch;
}

// A name that is both a module and a loss means the module. A name that is both a ktorch function
// and a module that ktorch lacks, as `add` is, means the function.
const nn::Kind* kind_named(std::string_view name) {
  for (const nn::Kinds* kinds : {&nn::module_kinds(), &nn::loss_kinds()}) {
    const auto found = std::ranges::find(*kinds, name, &nn::Kind::name);
    if (found != kinds->end() && (found->in_ktorch || !is_ktorch_function(name))) return &*found;
  }
  return nullptr;
}

Value example_options(const args::Signature& signature) {
  return signature.dump(signature.example(), true);
}

bool is_kiln(const Call& call) { return call.ownership() != Ownership::manual; }

k::Dictionary kind_row(const nn::Kind& kind, Value options) {
  const std::vector<std::string> inputs(kind.inputs.most, "tensor");
  k::Dictionary row;
  row.add("module", k::symbol(kind.name))
      .add("pytorch", k::string(kind.pytorch))
      .add("forward", k::boolean(kind.forward != nullptr))
      .add("result", k::symbol(kind.result))
      .add("n", k::integer(kind.inputs.least))
      .add("args", inputs.size() == 1 ? k::symbol(inputs.front()) : k::symbols(inputs))
      .add("options", std::move(options));
  return row;
}

// Through `fns`, the tables list only what ktorch has.
bool is_listed(const auto& entry, const Call& call) { return entry.in_ktorch || is_kiln(call); }

template <const nn::Kinds& (*all_kinds)()>
Value kind_table(const Call& call) {
  const nn::Kinds& kinds = all_kinds();
  std::vector<Value> rows;
  rows.reserve(kinds.size());
  for (const nn::Kind& kind : kinds) {
    if (!is_listed(kind, call)) continue;
    k::Dictionary row = kind_row(kind, example_options(kind.signature));
    if (is_kiln(call)) row.add("summary", k::string(kind.summary()));
    rows.push_back(std::move(row).finish());
  }
  return k::table_of(rows);
}

Value optimizer_table(const Call& call) {
  std::vector<k::Table::Column> columns{{"optimizer"}, {"pytorch"}, {"options"}};
  if (is_kiln(call)) columns.push_back({"summary"});
  k::Table table(std::move(columns));
  for (const optim::Rule& rule : optim::all_rules()) {
    table.add(k::symbol(rule.name))
        .add(k::string(rule.pytorch))
        .add(example_options(rule.signature));
    if (!is_kiln(call)) continue;
    table.add(k::string(rule.pytorch.empty() ? rule.description : "As " + rule.pytorch + "."));
  }
  return std::move(table).finish();
}

Value function_table(const Call& call) {
  k::Table table({{"function"}, {"forms"}, {"summary"}, {"arity"}, {"ktorch"}});
  for (const Function& function : all_functions()) {
    if (!is_listed(function, call)) continue;
    table.add(k::symbol(function.name)).add(k::string(function.usage()));
    table.add(k::string(function.summary)).add(k::integer(function.rank));
    table.add(k::boolean(function.in_ktorch));
  }
  return std::move(table).finish();
}

// The signatures of the functions that take named options. `learn` shares those of `fit`.
std::vector<std::pair<std::string, Signatures>> signatures_of_functions() {
  return {{"train", {&train::training_signature()}},
          {"test", {&train::testing_signature()}},
          {"fit", fit_signatures()},
          {"bind", {&bind_signature()}},
          {"compile", {&compile::settings_signature()}},
          {"load", {&load_signature()}},
          {"loadinto", {&load_into_signature()}},
          {"join", {&join_signature()}},
          {"folds", {&data::folds_signature()}},
          {"walk", {&data::folds_signature(), &walk_signature()}},
          {"tune", {&data::folds_signature(), &walk_signature(), &tune_signature()}},
          {"importance", {&importance_signature()}}};
}

// Empty if the function takes no named options.
std::optional<Value> options_of_function(const std::string& name) {
  for (const auto& [function, signatures] : signatures_of_functions()) {
    if (function != (name == "learn" ? "fit" : name)) continue;
    k::Table table({{"option"}, {"usage"}, {"datatype"}, {"choices"}, {"summary"}});
    for (const args::Signature* signature : signatures) {
      for (const args::Field& field : signature->fields()) {
        table.add(k::symbol(field.name)).add(k::string(signature->usage(field)));
        table.add(k::string(field.expected)).add(k::symbols(field.choices));
        table.add(k::string(field.help));
      }
    }
    return std::move(table).finish();
  }
  return std::nullopt;
}

Value option_table(const Call& call) {
  k::Table table({{"class"},
                  {"owner"},
                  {"option"},
                  {"usage"},
                  {"type"},
                  {"choices"},
                  {"summary"},
                  {"datatype"}});
  const auto add_rows = [&](const char* of, const std::string& owner, const args::Signature& all) {
    for (const args::Field& field : all.fields()) {
      table.add(k::symbol(of)).add(k::symbol(owner)).add(k::symbol(field.name));
      table.add(k::string(all.usage(field))).add(k::string(field.expected));
      table.add(k::symbols(field.choices));
      table.add(k::string(field.help + (field.is_positional ? "" : "; by name only")));
      table.add(k::string(field.expected));  // `type` again, under a name that qSQL can use
    }
  };
  const auto add_kinds = [&](const char* of, const nn::Kinds& kinds) {
    for (const nn::Kind& kind : kinds) {
      if (is_listed(kind, call)) add_rows(of, kind.name, kind.signature);
    }
  };
  add_kinds("module", nn::module_kinds());
  add_kinds("loss", nn::loss_kinds());
  for (const auto& rule : optim::all_rules()) add_rows("optimizer", rule.name, rule.signature);
  for (const auto& [function, signatures] : signatures_of_functions()) {
    for (const args::Signature* signature : signatures) add_rows("model", function, *signature);
  }
  return std::move(table).finish();
}

Value backward_table() {
  k::Table table({{"mode"}, {"retain"}, {"create"}, {"description"}});
  for (const BackwardMode& mode : backward_modes) {
    table.add(k::symbol(mode.name)).add(k::boolean(mode.retain)).add(k::boolean(mode.create));
    table.add(k::string(mode.description));
  }
  return std::move(table).finish();
}

Value q_types_by_dtype() {
  k::Dictionary result;
  for (const auto& dtype : tensor::dtypes()) result.add(dtype.name, k::character(dtype.q_letter));
  return std::move(result).finish();
}

Value dtypes_by_q_type() {
  std::string letters;
  std::vector<std::string> names;
  for (const auto& dtype : tensor::dtypes()) {
    if (tensor::dtype_for(dtype.q_type) != dtype.type) continue;
    letters += dtype.q_letter;
    names.emplace_back(dtype.name);
  }
  return k::dictionary(k::string(letters), k::symbols(names));
}

struct Topic {
  const char* name;
  const char* summary;
  std::variant<Value (*)(), Value (*)(const Call&)> show;
  bool in_ktorch = true;
};

constexpr Topic help_topics[] = {
    {"backward", "what backward can do with the graph", backward_table},
    {"device", "each device and its random seed", device_seeds},
    {"dtype", "the q type that each dtype reads back as", q_types_by_dtype},
    {"function", "every function, with its forms", function_table},
    {"ktype", "the dtype that each q type becomes", dtypes_by_q_type},
    {"loss", "losses, with their inputs and options", kind_table<nn::loss_kinds>},
    {"module", "modules, with their inputs and options", kind_table<nn::module_kinds>},
    {"operator", "the operators that aten calls, with their signatures", operator_table, false},
    {"optimizer", "optimizers, with their options", optimizer_table},
    {"option", "what every option means", option_table},
    {"refused", "the operators that aten refuses, and why", refusal_table, false},
    {"tensor", "the options of a new tensor", default_tensor_options},
};

auto topics_for(const Call& call) {
  const auto is_shown = [&call](const Topic& topic) { return is_listed(topic, call); };
  return help_topics | std::views::filter(is_shown);
}

[[noreturn]] void fail_unknown_subject(const Call& call, const std::string& name) {
  std::vector<std::string> known;
  const auto add_names = [&](auto&& table) {
    for (const auto& entry : table) known.emplace_back(entry.name);
  };
  add_names(topics_for(call));
  add_names(nn::module_kinds());
  add_names(nn::loss_kinds());
  add_names(optim::all_rules());
  add_names(all_functions());
  fail_unknown("topic, type or function", name, known);
}

// Anything with a name that is neither a module's nor a loss's.
Value describe_name(const Call& call, const std::string& name) {
  const bool is_collection = name == "vector" || name == "dictionary";
  for (const Topic& topic : topics_for(call)) {
    if (topic.name != (is_collection ? "tensor" : name)) continue;
    return topic.show.index() == 0 ? std::get<0>(topic.show)() : std::get<1>(topic.show)(call);
  }
  for (const optim::Rule& rule : optim::all_rules()) {
    if (rule.name == name) return example_options(rule.signature);
  }
  for (const Function& function : all_functions()) {
    if (function.name != name) continue;
    k::Dictionary row;
    row.add("function", k::symbol(name)).add("forms", k::string(function.usage()));
    row.add("summary", k::string(function.summary));
    if (auto options = options_of_function(name); options && is_kiln(call)) {
      row.add("options", std::move(*options));
    }
    return std::move(row).finish();
  }
  if (is_kiln(call) && is_operator(name)) return operator_help(name);
  fail_unknown_subject(call, name);
}

// The module behind a handle on a module or a loss, or null.
nn::ModulePointer module_or_loss(Call& call, View x) {
  const Object* object = call.object(x);
  return object && !call.find<train::ModelPointer>(x) ? module_of(*object) : nullptr;
}

Value options(Call& call, View x) {
  if (x.is_nothing()) return default_tensor_options();
  if (const auto name = x.symbol()) {
    const nn::Kind* kind = kind_named(*name);
    return kind ? example_options(kind->signature) : describe_name(call, *name);
  }
  const bool all = show_all_options();
  if (const auto* held = call.find<optim::OptimizerPointer>(x)) return group_options(**held, all);
  if (const auto module = module_or_loss(call, x)) {
    return module_options(*module, all, /*with_tensors=*/true);
  }
  if (!call.object(x) || call.find<train::ModelPointer>(x)) {
    call.mismatch("the argument", "a symbol, or a handle on anything but a model", x);
  }
  return tensor_options(call, x);
}

Value help(Call& call, View x) {
  if (x.is_nothing()) {
    k::Dictionary topics;
    for (const Topic& topic : topics_for(call)) topics.add(topic.name, k::string(topic.summary));
    return std::move(topics).finish();
  }
  if (const auto names = x.symbols(); is_kiln(call) && names && names->size() == 2) {
    if (names->front() == "aten") return operator_help(names->back());
  }
  const auto module = module_or_loss(call, x);
  const nn::Kind* kind = module ? &module->kind() : kind_named(x.symbol().value_or(""));
  return kind ? kind_row(*kind, options(call, x)).finish() : options(call, x);
}

}  // namespace

void add_help_functions(Functions& functions) {
  add(functions,
      {
          {"help", "[] | topic | type | function | handle",
           "Lists the topics, or describes a topic, type, function or object.", help,
           Access::reads},
          {"options", "[] | type | handle",
           "The options of a new tensor, a type (with examples for those required) or an object.",
           options, Access::reads},
      });
}

}  // namespace kiln::api
