// Making plans, and asking things of them.
#include "api/function.h"
#include "api/plans/scoring.h"
#include "api/tables/q_table.h"
#include "args/duration.h"

namespace kiln::api {
namespace {

Value compile_plan(Call& call, View first) {
  const auto* model = call.find<train::ModelPointer>(first);
  const auto* bare = call.find<nn::ModulePointer>(first);
  if (!model && !bare) call.mismatch("the first argument", "a model or a module", first);
  const auto settings =
      compile::settings_signature().read<compile::Settings>(call.argument(1), call);
  const nn::ModulePointer module = model ? (*model)->module : *bare;
  return call.handle(std::make_shared<plan::Plan>(*module, model ? (*model)->encoding : nullptr,
                                                  settings, kdb::ss));
}

Value score_with_plan(Call& call, View first) {
  plan::Plan& plan = *call.need<PlanPointer>(first, "the first argument");
  return (plan.encoding() ? score_rows : score_arrays)(call, plan, call.argument(1));
}

Value prepare_plan(Call& call, View x) {
  Reader arguments(x, call);
  plan::Plan& plan = *call.need<PlanPointer>(arguments.next("the plan"), "the first argument");
  std::optional<std::chrono::nanoseconds> budget;
  if (!arguments.done()) {
    const View given = arguments.next("the budget");
    budget = args::Codec<std::chrono::nanoseconds>::read(given, call);
    if (!budget) call.mismatch("the budget", "a timespan of 0 or more", given);
  }
  arguments.finish();
  return k::integer(plan.prepare(budget));
}

const char* phase_name(runtime::Phase phase) {
  if (phase == runtime::Phase::both) return "both";
  return phase == runtime::Phase::answer ? "answer" : "prepare";
}

Value explain_plan(Call& call, View x) {
  k::Table table({{"module", k::type::symbol},
                  {"operation", k::type::symbol},
                  {"engine", k::type::symbol},
                  {"size"},
                  {"weights", k::type::int64},
                  {"state", k::type::int64},
                  {"phase", k::type::symbol}});
  for (const runtime::StepReport& step : call.need<PlanPointer>(x, "the argument")->explain()) {
    table.add(k::symbol(step.module)).add(k::symbol(step.operation)).add(k::symbol(step.engine));
    table.add(k::integers(step.size))
        .add(k::integer(step.weight_bytes))
        .add(k::integer(step.state_bytes))
        .add(k::symbol(phase_name(step.phase)));
  }
  return std::move(table).finish();
}

struct NamedGroups {
  std::vector<plan::GroupKey> keys;
  plan::KeyTypes types;
};

// A table that has the `by` columns or, if there is one of those, its values.
NamedGroups named_groups(Call& call, const plan::Plan& plan, View given) {
  if (!plan.encoding() || plan.encoding()->roles.by.empty()) fail("the plan has no groups");
  const std::vector<std::string>& by = plan.encoding()->roles.by;
  NamedGroups groups;
  const auto add_column = [&](const data::Column& column, int64_t rows) {
    if (column.width > 0)
      fail("a group is named by atoms, and column `", column.name, " holds vectors");
    groups.types.push_back(column.type);
    groups.keys.resize(rows);
    for (int64_t row = 0; row < rows; ++row) data::add_to_key(groups.keys[row], column, row);
  };
  if (is_any_table(given) || by.size() > 1) {
    const QTable table(call, given, "the groups");
    for (const std::string& name : by) add_column(table.column(name), table.rows());
    return groups;
  }
  const Value held = is_enumerated(given) ? enumerated_values(given) : Value::retain(given);
  const View values = held;
  if (values.is_general_list() || std::abs(values.type()) > k::type::time) {
    call.mismatch("the groups", "a table, a vector or an atom", values);
  }
  add_column({.type = static_cast<data::Type>(std::abs(values.type())), .items = values.data()},
             values.count());
  return groups;
}

Value forget_groups(Call& call, View x) {
  Reader arguments(x, call);
  plan::Plan& plan = *call.need<PlanPointer>(arguments.next("the plan"), "the first argument");
  if (arguments.done()) {
    plan.forget_all();
    return k::null();
  }
  const NamedGroups groups = named_groups(call, plan, arguments.next("the groups"));
  arguments.finish();
  plan.forget(groups.keys, groups.types);
  return k::null();
}

}  // namespace

void add_plan_functions(Functions& functions) {
  add(functions,
      {
          {"compile", "[model or module;opts]",
           "Freezes a network into a plan that scores rows quickly.", compile_plan, Access::reads,
           2},
          // Gathering the arguments for a list form would slow every tick.
          {"score", "[plan;input, inputs, row or table]", "Runs a plan, and gives q values.",
           score_with_plan, Access::none, 2, /*has_list_form=*/false},
          {"prepare", "plan | (plan;timespan)",
           "Does ahead of time what the next ticks allow, and gives the number of groups left.",
           prepare_plan, Access::none},
          {"explain", "plan",
           "A plan's steps, what runs each and when, and their bytes of weights and state.",
           explain_plan, Access::none},
          {"forget", "plan | (plan;groups)",
           "Resets what a plan remembers of all its groups, or some.", forget_groups, Access::none},
      });
}

}  // namespace kiln::api
