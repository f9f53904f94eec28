// A container that averages its members' outputs. `fit` trains each member on its own loss.
#include "nn/composites/catalog.h"
#include "nn/composites/parts.h"
#include "nn/layers/linear.h"
#include "tensor/dtype.h"

namespace kiln::nn {
namespace {

struct Ensemble {
  static constexpr InputCount inputs{1, 8};
  bool stacked = false;
  std::string outputs = "values";

  std::string name_child(const Module& parent, const Module& child) const {
    check_can_run(parent, child);
    return own_name_or(child, next_position(parent));
  }

  size_t most_inputs(const Module& module) const {
    size_t most = inputs.most;
    for (const Child& each : module.children()) most = std::min(most, each.module->most_inputs());
    return most;
  }

  Tensor member_outputs(Module& module, const Tensors& given) const {
    if (module.children().empty()) fail("ensemble has no members");
    Tensors results;
    // The children are counted first, since a callback may add more.
    for (size_t i = 0, count = module.children().size(); i < count; ++i) {
      const Tensor result = module.child(i).forward(unshared_inputs(module.child(i), given)).at(0);
      if (!result.defined() || result.dim() < (stacked ? 3 : 1)) {
        fail("each child of ensemble must give ", stacked ? "batch x member x output" : "a batch");
      }
      check_floating(module, result);
      results.push_back(stacked ? result : result.unsqueeze(1));
    }
    return results.size() == 1 ? results.front() : at::cat(results, 1);
  }

  Tensor average(const Tensor& all) const {
    if (outputs == "values") return all.mean(1);
    if (outputs == "logits") {
      return at::log_sigmoid(all).logsumexp(1) - at::log_sigmoid(-all).logsumexp(1);
    }
    if (all.dim() < 3) fail("ensemble needs a score for each class from each member");
    return all.log_softmax(-1).logsumexp(1) - std::log(static_cast<double>(all.size(1)));
  }

  Tensor forward(Module& module, const Tensors& given) const {
    return average(member_outputs(module, given));
  }
};

}  // namespace

void add_ensemble(Kinds& kinds) {
  kinds.push_back(
      declare<Ensemble>(
          "ensemble", "",
          {option("stacked", &Ensemble::stacked, "each child gives batch x member x output"),
           option(
               "outputs", &Ensemble::outputs,
               "what the members give; of logits and class scores, it averages the probabilities")
               .one_of({"values", "logits", "scores"})})
          .described(
              "The mean of its children's results, or of the members that are stacked in them.")
          .beyond_ktorch());
}

}  // namespace kiln::nn
