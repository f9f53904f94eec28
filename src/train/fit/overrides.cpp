#include "train/fit/overrides.h"

#include "nn/kind.h"
#include "train/copying.h"
#include "train/fit/objective.h"

namespace kiln::train {
namespace {

void give_members(Model& model, int64_t members, bool has_custom_loss) {
  const nn::Module& root = *model.module;
  const bool is_ensemble = root.kind().member_outputs != nullptr;
  if (members == (is_ensemble ? std::ssize(root.children()) : 1)) return;
  if (is_ensemble || model.encoding) {
    fail("the model ", is_ensemble ? "is already an ensemble" : "has been fitted as one network",
         ": make a new model to change members");
  }
  // Several targets' class scores lie side by side, so only logits have their probabilities
  // averaged.
  const bool has_logits =
      !has_custom_loss && output_of_loss(*model.loss.module) == data::Output::logit;
  make_ensemble(model, members, has_logits ? "logits" : "values");
}

}  // namespace

const args::Signature& overrides_signature() {
  using args::option;
  static const args::Signature signature = args::describe<Overrides>({
      option("seed", &Overrides::seed, "makes this call's random numbers repeat"),
      option("lr", &Overrides::lr, "sets the learning rate of every group of the optimizer")
          .at_least(0)
          .below(HUGE_VAL),
      option("members", &Overrides::members, "makes the network an ensemble of so many")
          .at_least(1)
          .at_most(1024),
      option("quantiles", &Overrides::quantiles, "makes the loss quantileloss, with these")
          .above(0)
          .below(1),
  });
  return signature;
}

OverriddenModel::OverriddenModel(Model& model, const Overrides& overrides, bool has_custom_loss)
    : model_(model), before_(model) {
  Model changed = model;
  if (!overrides.quantiles.empty()) {
    if (has_custom_loss) fail("quantiles chooses the loss, so it cannot go with a loss function");
    changed.loss = loss_named("quantileloss", {{"quantiles", overrides.quantiles}});
  }
  if (overrides.members) give_members(changed, *overrides.members, has_custom_loss);
  for (optim::Group& group : model.optimizer->groups) {
    rates_.push_back(model.optimizer->rule().learning_rate(group.options));
  }
  model = std::move(changed);
  if (overrides.lr) set_learning_rate(*model.optimizer, *overrides.lr);
}

OverriddenModel::~OverriddenModel() {
  if (model_.progress != before_.progress) return;
  optim::Optimizer& optimizer = *before_.optimizer;
  for (size_t i = 0; i < rates_.size(); ++i) {
    optimizer.rule().learning_rate(optimizer.groups[i].options) = rates_[i];
  }
  model_.module = before_.module;
  model_.loss = before_.loss;
  model_.optimizer = before_.optimizer;
}

void set_learning_rate(optim::Optimizer& optimizer, double rate) {
  for (optim::Group& group : optimizer.groups) optimizer.rule().learning_rate(group.options) = rate;
}

}  // namespace kiln::train
