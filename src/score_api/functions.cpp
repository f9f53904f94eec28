#include "score_api/functions.h"

#include <cstdio>

#include "args/duration.h"
#include "score_api/q_table.h"
#include "score_api/reports.h"
#include "score_api/scoring.h"

namespace kiln::api {
namespace {

template <bool advances>
Value score_with_plan(PlanCall& call, View first) {
  plan::Scoring scoring(call.need_plan(first, "the first argument"), advances);
  return (scoring.network().encoding ? score_rows : score_arrays)(call, scoring, call.argument(1));
}

Value prepare_plan(PlanCall& call, View x) {
  Reader arguments(x, call);
  plan::Plan& plan = call.need_plan(arguments.next("the plan"), "the first argument");
  std::optional<std::chrono::nanoseconds> budget;
  if (!arguments.done()) {
    const View given = arguments.next("the budget");
    budget = args::Codec<std::chrono::nanoseconds>::read(given, call);
    if (!budget) args::fail_mismatch("the budget", "a timespan of 0 or more", given, call);
  }
  arguments.finish();
  return k::integer(plan.prepare(budget));
}

Value explain_plan(PlanCall& call, View x) {
  return steps_to_q(call.need_plan(x, "the argument").setup()->network->explain());
}

Value list_columns(PlanCall& call, View x) {
  const plan::SetupPointer setup = call.need_plan(x, "the argument").setup();
  return k::symbols(setup->options.columns.value_or(std::vector<std::string>()));
}

Value report_health(PlanCall& call, View x) {
  return health_to_q(call.need_plan(x, "the argument").health());
}

Value swap_plans(PlanCall& call, View first) {
  plan::Plan& plan = call.need_plan(first, "the first argument");
  const plan::SwapReport report =
      plan::swap_network(plan, call.need_plan(call.argument(1), "the second argument"));
  for (const std::string& note : report.notes) {
    std::fprintf(stderr, "swap: warning: %s\n", note.c_str());
  }
  return swap_to_q(report);
}

struct NamedGroups {
  std::vector<plan::GroupKey> keys;
  plan::KeyTypes types;
};

// A table that has the `by` columns or, if there is one of those, its values.
NamedGroups named_groups(PlanCall& call, const std::vector<std::string>& by, View given) {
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
    args::fail_mismatch("the groups", "a table, a vector or an atom", values, call);
  }
  add_column({.type = static_cast<data::Type>(std::abs(values.type())), .items = values.data()},
             values.count());
  return groups;
}

Value forget_groups(PlanCall& call, View x) {
  Reader arguments(x, call);
  plan::Plan& plan = call.need_plan(arguments.next("the plan"), "the first argument");
  if (arguments.done()) {
    plan.forget_all();
    return k::null();
  }
  const data::EncodingPointer encoding = plan.setup()->network->encoding;
  if (!encoding || encoding->roles.by.empty()) fail("the plan has no groups");
  const NamedGroups groups = named_groups(call, encoding->roles.by, arguments.next("the groups"));
  arguments.finish();
  plan.forget(groups.keys, encoding->roles.by, groups.types);
  return k::null();
}

}  // namespace

std::span<const PlanFunction> plan_functions() {
  static constexpr PlanFunction all[] = {
      // Gathering the arguments for a list form would slow every tick.
      {"score", "[plan;input, inputs, row or table]", "Runs a plan, and gives q values.",
       score_with_plan<true>, 2, /*has_list_form=*/false},
      {"peek", "[plan;input, inputs, row or table]",
       "Gives what score would, and leaves the plan as it was.", score_with_plan<false>, 2,
       /*has_list_form=*/false},
      {"prepare", "plan | (plan;timespan)",
       "Does ahead of time what the next ticks allow, and gives the number of groups left.",
       prepare_plan},
      {"explain", "plan",
       "A plan's steps, what runs each and when, and their bytes of weights and state.",
       explain_plan},
      {"forget", "plan | (plan;groups)", "Resets what a plan remembers of all its groups, or some.",
       forget_groups},
      {"swap", "[plan;new plan]",
       "Gives a plan the other's network, keeps its windows, and says what it could not keep.",
       swap_plans, 2},
      {"columns", "plan", "The names that a plan was compiled with in the option columns, if any.",
       list_columns},
      {"health", "plan",
       "Counts of a plan's rows and groups and, with the option drift, each feature's drift.",
       report_health},
  };
  return all;
}

}  // namespace kiln::api
