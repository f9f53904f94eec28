#include "train/distributed/agreement.h"

#include "args/option_text.h"
#include "data/role_options.h"
#include "data/source.h"
#include "nn/kind.h"
#include "train/fit/progress.h"

namespace kiln::train {
namespace {

uint64_t fingerprint_of(const data::Field& field) {
  Hasher hasher;
  hasher.add(data::method_name(field.method)).add(field.origin);
  for (const auto* numbers :
       {&field.mean, &field.deviation, &field.constants, &field.percentiles, &field.group_scales}) {
    hasher.add(numbers->data(), numbers->size() * sizeof(double));
  }
  for (const std::string& category : field.categories) hasher.add(category);
  return hasher.add(field.constant_code.value_or(-1)).result();
}

}  // namespace

void agree_on_model(World& world, const Model& model) {
  if (world.is_alone()) return;
  std::vector<std::string> lines;
  for (const nn::ModulePointer& root : {model.module, model.loss.module}) {
    for (const nn::Node& node : root->nodes()) {
      const nn::Kind& kind = node.module->kind();
      const std::string name = text(kind.name, node.path.empty() ? "" : " at ", node.path);
      lines.push_back(name);
      args::add_option_lines(lines, name + " with ", kind.signature, node.module->options());
    }
  }
  const optim::Rule& rule = model.optimizer->rule();
  for (const optim::Group& group : model.optimizer->groups) {
    args::add_option_lines(lines, text(rule.name, " with "), rule.signature, group.options);
  }
  args::add_option_lines(lines, "", model.train.signature(), model.train.settings);
  world.agree("the model", lines);
}

void agree_on_fit(World& world, const Model& model, const data::Roles& roles,
                  const FitSettings& settings, bool has_custom_loss) {
  if (world.is_alone()) return;
  agree_on_model(world, model);
  std::vector<std::string> lines{has_custom_loss ? "a loss in q" : "the model's loss",
                                 model.encoding ? "a fitted model" : "a new model"};
  args::add_option_lines(lines, "", data::roles_signature(), roles);
  args::add_option_lines(lines, "", fit_signature(), settings);
  world.agree("the options", lines);
}

void agree_on_data(World& world, const data::Source& source, const data::Encoding& encoding,
                   const Progress& progress) {
  if (world.is_alone()) return;
  std::vector<std::string> lines;
  for (const data::Use use : {data::Use::training, data::Use::validation}) {
    const std::string amount = source.keeps(use)
                                   ? counted(std::ssize(source.load(use, 0)->rows), "row")
                                   : counted(source.chunk_count(use), "chunk");
    lines.push_back(amount + (use == data::Use::training ? " to train on" : " to validate on"));
  }
  for (const auto* fields : {&encoding.features, &encoding.targets}) {
    for (const data::Field& field : *fields) {
      lines.push_back(text("the encoding #", fingerprint_of(field), " of `", field.column));
    }
  }
  // Only the columns before `lr` are compared: they are the metrics that can be monitored.
  const size_t figures = std::ranges::find(progress.columns, "lr") - progress.columns.begin();
  Hasher history;
  for (const auto& row : progress.history) history.add(row.data(), figures * sizeof(double));
  lines.push_back(
      text("the history #", history.result(), " of ", counted(progress.epochs(), "epoch")));
  world.agree("the data", lines);
}

}  // namespace kiln::train
