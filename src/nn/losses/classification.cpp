// Losses for targets that are class numbers.
#include "nn/layers/common.h"
#include "nn/losses/catalog.h"
#include "nn/losses/common.h"
#include "tensor/deferred_checks.h"
#include "tensor/dtype.h"

namespace kiln::nn {
namespace {

// The target as longs on the output's device, each from `least` up to the output's last class.
Tensor class_numbers(const Tensor& output, const Tensor& target,
                     std::optional<int64_t> ignored = {}, int64_t least = 0) {
  check_floating_output(output);
  if (output.dim() == 0) fail("the output must have a score for each class, got a scalar");
  const int64_t classes = output.size(output.dim() == 1 ? 0 : 1);
  return indices_in_range(as_indices(target, "the target"), least, classes, "the target", ignored)
      .to(output.device());
}

Tensor class_weights(Module& module, const Tensor& output) {
  return conform_type(output, module.buffers[0], "weight");
}

// A mean over class numbers divides by the weight of those that are not ignored.
Tensor weights_of_targets(Module& module, const Tensor& target, int64_t ignore,
                          const std::string& reduce) {
  if (target.is_floating_point() || reduce != "mean") return {};
  const Tensor classes = as_indices(target, "the target");
  Tensor counted = classes != ignore;
  const Tensor& weights = module.buffers[0];
  if (!weights.defined()) return counted;
  return counted * weights.to(classes.device()).take(classes.clamp(0, weights.numel() - 1));
}

BatchWeight total_weight(const Tensor& target, const Tensor& weights) {
  if (!weights.defined()) return static_cast<double>(target.numel());
  if (tensor::DeferredChecks::of(weights)) return weights.sum();
  return weights.sum().item<double>();
}

template <class Layer>
args::Field ignore_option() {
  return option("ignore", &Layer::ignore, "a target that is left out");
}

struct CrossEntropy {
  Tensor weight;
  int64_t ignore = -100;
  double smoothing = 0;
  std::string reduce = "mean";

  void build(Module& module) const { module.buffers.add("weight", weight); }

  // Floating-point targets are class probabilities; any other kind are class numbers.
  Tensor forward(Module& module, const Tensor& output, const Tensor& target) const {
    const bool probabilities = target.is_floating_point();
    if (probabilities && target.sizes() != output.sizes()) {
      fail("the target must be class numbers as longs, or probabilities of the output's shape (",
           tensor::shape_text(output.sizes()), "), got ", tensor::shape_text(target.sizes()), " ",
           tensor::dtype_of(target.scalar_type()).name, " values");
    }
    return at::cross_entropy_loss(
        output,
        probabilities ? conform_target(output, target) : class_numbers(output, target, ignore),
        class_weights(module, output), reduction(reduce), ignore, smoothing);
  }

  Tensor target_weights(Module& module, const Tensor& target) const {
    return weights_of_targets(module, target, ignore, reduce);
  }

  BatchWeight batch_weight(Module& module, const Tensors& inputs) const {
    return total_weight(inputs[1], target_weights(module, inputs[1]));
  }
};

struct NegativeLogLikelihood {
  Tensor weight;
  int64_t ignore = -100;
  std::string reduce = "mean";

  void build(Module& module) const { module.buffers.add("weight", weight); }

  Tensor forward(Module& module, const Tensor& output, const Tensor& target) const {
    return at::nll_loss_nd(output, class_numbers(output, target, ignore),
                           class_weights(module, output), reduction(reduce), ignore);
  }

  Tensor target_weights(Module& module, const Tensor& target) const {
    return weights_of_targets(module, target, ignore, reduce);
  }

  BatchWeight batch_weight(Module& module, const Tensors& inputs) const {
    return total_weight(inputs[1], target_weights(module, inputs[1]));
  }
};

struct MultiMargin {
  int64_t p = 1;
  double margin = 1;
  Tensor weight;
  std::string reduce = "mean";

  void build(Module& module) const { module.buffers.add("weight", weight); }

  Tensor forward(Module& module, const Tensor& output, const Tensor& target) const {
    return at::multi_margin_loss(output, class_numbers(output, target), p, margin,
                                 class_weights(module, output), reduction(reduce));
  }
};

// Each row of the target lists its classes, and -1 ends the list.
struct MultiLabelMargin {
  std::string reduce = "mean";

  Tensor forward(const Tensor& output, const Tensor& target) const {
    if (target.sizes() != output.sizes()) {
      fail("the target (", tensor::shape_text(target.sizes()), ") must have the output's shape (",
           tensor::shape_text(output.sizes()), ")");
    }
    return at::multilabel_margin_loss(output, class_numbers(output, target, {}, -1),
                                      reduction(reduce));
  }
};

}  // namespace

void add_classification_losses(Kinds& kinds) {
  kinds.push_back(
      declare_loss<CrossEntropy>(
          "ce", "torch.nn.CrossEntropyLoss",
          {class_weight_option<CrossEntropy>(), ignore_option<CrossEntropy>(),
           option("smoothing", &CrossEntropy::smoothing, "label smoothing").at_least(0).at_most(1)})
          .expects<data::Output::class_scores>());
  kinds.push_back(declare_loss<NegativeLogLikelihood>("nll", "torch.nn.NLLLoss",
                                                      {class_weight_option<NegativeLogLikelihood>(),
                                                       ignore_option<NegativeLogLikelihood>()})
                      .expects<data::Output::class_scores>());
  kinds.push_back(
      declare_loss<MultiMargin>(
          "multimargin", "torch.nn.MultiMarginLoss",
          {option("p", &MultiMargin::p, "exponent of each shortfall").at_least(1).at_most(2),
           option("margin", &MultiMargin::margin, "lead that the target's score should have"),
           class_weight_option<MultiMargin>()})
          .expects<data::Output::class_scores>());
  kinds.push_back(declare_loss<MultiLabelMargin>("multilabel", "torch.nn.MultiLabelMarginLoss"));
}

}  // namespace kiln::nn
