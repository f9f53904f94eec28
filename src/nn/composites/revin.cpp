// Reversible instance normalisation, for series whose level and spread drift.
#include "nn/composites/catalog.h"
#include "nn/composites/parts.h"
#include "nn/layers/linear.h"
#include "tensor/dtype.h"

namespace kiln::nn {
namespace {

struct ReversibleNorm {
  static constexpr InputCount inputs{1, 2};
  std::optional<std::vector<int64_t>> features;
  double eps = 1e-5;
  bool restore = true;

  std::string name_child(const Module& parent, const Module& child) const {
    if (!parent.children().empty()) fail("revin is full: it holds one module");
    check_can_run(parent, child);
    return own_name_or(child, "network");
  }

  size_t most_inputs(const Module& module) const {
    return module.children().empty() ? 1 : std::min(inputs.most, module.child(0).most_inputs());
  }

  // Picks from a statistic of batch x 1 x feature the features that `output` forecasts, shaped to
  // broadcast with `output`.
  Tensor for_outputs(Tensor statistic, const Tensor& output) const {
    if (features) {
      Tensors chosen;
      for (const int64_t feature : *features) {
        if (feature < statistic.size(2)) chosen.push_back(statistic.narrow(2, feature, 1));
      }
      if (chosen.size() < features->size()) {
        fail("features must be below the ", statistic.size(2), " that revin is given");
      }
      statistic = at::cat(chosen, 2);
    }
    const int64_t count = statistic.size(2);
    if (output.dim() < 2 || output.dim() > 3 || output.size(0) != statistic.size(0) ||
        (count > 1 && output.size(-1) != count)) {
      fail("revin restores ", counted(count, "feature"), ", and its network gives ",
           tensor::shape_text(output.sizes()), ": name those that it forecasts with features");
    }
    return output.dim() == 2 ? statistic.squeeze(1) : statistic;
  }

  Tensor forward(Module& module, Tensors given) const {
    if (module.children().empty()) fail("revin has no network to run");
    const Tensor x = given[0];
    check_floating(module, x);
    if (x.dim() != 3 || x.numel() == 0) {
      fail("revin needs batch x time x feature, got ", tensor::shape_text(x.sizes()));
    }
    const Tensor mean = x.mean(1, /*keepdim=*/true);
    const Tensor centred = x - mean;
    const Tensor deviation = (centred.square().mean(1, /*keepdim=*/true) + eps).sqrt();
    given[0] = centred / deviation;
    Tensor output = run_for_one(module.child(0), std::move(given));
    if (!restore) return output;
    return output * for_outputs(deviation, output) + for_outputs(mean, output);
  }
};

}  // namespace

void add_reversible_norm(Kinds& kinds) {
  using Norm = ReversibleNorm;
  kinds.push_back(
      declare<Norm>(
          "revin", "",
          {option("features", &Norm::features,
                  "the features that the outputs forecast; by default all")
               .at_least(0),
           option("eps", &Norm::eps, "added to each window's variance").above(0),
           option("restore", &Norm::restore, "give the outputs each window's mean and deviation")})
          .described("Reversible instance normalization: standardises each window by its own mean "
                     "and deviation, runs its child, and undoes that on the outputs.")
          .beyond_ktorch());
}

}  // namespace kiln::nn
