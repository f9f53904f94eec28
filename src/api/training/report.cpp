#include "api/inspection/report.h"

#include "api/training/optimizer_state.h"
#include "api/training/options.h"

namespace kiln::api {

Value group_options(const optim::Optimizer& optimizer, bool all) {
  // Every row needs the same columns: those that any group has to show.
  const args::Signature& signature = optimizer.rule().signature;
  std::vector<bool> shown(signature.fields().size());
  for (const optim::Group& group : optimizer.groups) {
    const std::vector<bool> own = signature.shown(group.options, all);
    std::transform(shown.begin(), shown.end(), own.begin(), shown.begin(), std::logical_or());
  }
  std::vector<Value> rows;
  rows.reserve(optimizer.groups.size());
  for (const auto& group : optimizer.groups) rows.push_back(signature.dump(group.options, shown));
  return k::table_of(rows);
}

Value report_optimizer(const optim::Optimizer& optimizer, Detail detail) {
  k::Dictionary result;
  result.add("optimizer", k::symbol(optimizer.rule().name))
      .add("options", group_options(optimizer, detail.all_options))
      .add("parms", optimized_parameter_table(optimizer, detail.values));
  return std::move(result).finish();
}

Value report_model(const train::Model& model, Detail detail) {
  k::Dictionary result;
  result.add("module", report_module(*model.module, detail))
      .add("loss", report_loss(model.loss, detail))
      .add("optimizer", report_optimizer(*model.optimizer, detail))
      .add("train", report_phase_options(model.train, detail.all_options))
      .add("test", report_phase_options(model.test, detail.all_options));
  return std::move(result).finish();
}

}  // namespace kiln::api
