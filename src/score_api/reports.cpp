#include "score_api/reports.h"

namespace kiln::api {
namespace {

const char* phase_name(runtime::Phase phase) {
  if (phase == runtime::Phase::both) return "both";
  return phase == runtime::Phase::answer ? "answer" : "prepare";
}

k::Value drift_to_q(const std::vector<plan::FeatureDrift>& features) {
  k::Table table({{"column"},
                  {"encoding"},
                  {"item"},
                  {"rows"},
                  {"mean"},
                  {"deviation"},
                  {"trainmean"},
                  {"traindeviation"},
                  {"shift"},
                  {"ratio"},
                  {"unseen"}});
  for (const plan::FeatureDrift& each : features) {
    table.add(k::symbol(each.field->column)).add(k::symbol(data::method_name(each.field->method)));
    table.add(k::integer(each.item)).add(k::integer(each.rows));
    for (const double figure : {each.mean, each.deviation, each.training_mean,
                                each.training_deviation, each.shift(), each.ratio(), each.unseen}) {
      table.add(k::number(figure));
    }
  }
  return std::move(table).finish();
}

}  // namespace

k::Value steps_to_q(const std::vector<runtime::StepReport>& steps) {
  k::Table table({{"module", k::type::symbol},
                  {"operation", k::type::symbol},
                  {"engine", k::type::symbol},
                  {"size"},
                  {"weights", k::type::int64},
                  {"state", k::type::int64},
                  {"phase", k::type::symbol}});
  for (const runtime::StepReport& step : steps) {
    table.add(k::symbol(step.module)).add(k::symbol(step.operation)).add(k::symbol(step.engine));
    table.add(k::integers(step.size))
        .add(k::integer(step.weight_bytes))
        .add(k::integer(step.state_bytes))
        .add(k::symbol(phase_name(step.phase)));
  }
  return std::move(table).finish();
}

k::Value health_to_q(const plan::Health& health) {
  const plan::Counts& counts = health.counts;
  const std::pair<const char*, int64_t> figures[] = {
      {"scored", counts.scored}, {"short", counts.early},         {"skipped", counts.skipped()},
      {"nulls", counts.nulls},   {"late", counts.late},           {"leaps", counts.leaps},
      {"unseen", counts.unseen}, {"forgotten", counts.forgotten}, {"swaps", counts.swaps},
      {"groups", health.groups}, {"waiting", health.waiting},     {"bytes", health.bytes}};
  k::Dictionary result;
  for (const auto& [name, figure] : figures) result.add(name, k::integer(figure));
  if (health.drift) result.add("drift", drift_to_q(*health.drift));
  return std::move(result).finish();
}

k::Value swap_to_q(const plan::SwapReport& report) {
  k::List notes;
  for (const std::string& note : report.notes) notes.add(k::string(note));
  k::Dictionary result;
  result.add("kept", k::integer(report.kept)).add("lost", k::integer(report.lost));
  result.add("notes", std::move(notes).general());
  return std::move(result).finish();
}

}  // namespace kiln::api
