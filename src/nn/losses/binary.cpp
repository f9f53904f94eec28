// Losses with a binary target for each element of the output.
#include "nn/losses/catalog.h"
#include "nn/losses/common.h"
#include "tensor/deferred_checks.h"

namespace kiln::nn {
namespace {

// The optional third input.
Tensor element_weights(const Tensors& inputs) {
  return inputs.size() > 2 ? conform_target(inputs[0], inputs[2], "weights") : Tensor();
}

struct BinaryCrossEntropy {
  static constexpr InputCount inputs{2, 3};
  std::string reduce = "mean";

  Tensor forward(const Tensors& given) const {
    const Tensor target = probabilities(conform_target(given[0], given[1]));
    return at::binary_cross_entropy(probabilities(given[0]), target, element_weights(given),
                                    reduction(reduce));
  }

  // ATen checks this on the CPU, but on a GPU its check leaves the device unusable.
  static Tensor probabilities(const Tensor& values) {
    const auto* later = tensor::DeferredChecks::of(values);
    if (values.is_cpu() && !later) return values;
    const Tensor valid = (values >= 0) & (values <= 1);
    if (later) return later->require(values, valid, 0.5);
    if (!valid.all().item<bool>()) fail("the output and the target must be between 0 and 1");
    return values;
  }
};

template <size_t least, size_t most>
struct LogitCrossEntropy {
  static constexpr InputCount inputs{least, most};
  Tensor weight;
  std::string reduce = "mean";

  void build(Module& module) const { module.buffers.add("pos_weight", weight); }

  Tensor forward(Module& module, const Tensors& given) const {
    const Tensor& output = given[0];
    return at::binary_cross_entropy_with_logits(
        output, conform_target(output, given[1]), element_weights(given),
        conform_target(output, module.buffers[0], "weight"), reduction(reduce));
  }
};

template <class Layer>
Kind logit_loss_kind(const char* name) {
  return declare<Layer>(name, "torch.nn.BCEWithLogitsLoss",
                        {option("weight", &Layer::weight, "weight of a yes, for each class"),
                         reduce_option<Layer>()});
}

struct MultiLabelSoftMargin {
  Tensor weight;
  std::string reduce = "mean";

  void build(Module& module) const { module.buffers.add("weight", weight); }

  Tensor forward(Module& module, const Tensor& output, const Tensor& target) const {
    const Tensor yes = conform_target(output, target);
    Tensor loss = -(yes * at::log_sigmoid(output) + (1 - yes) * at::log_sigmoid(-output));
    if (module.buffers[0].defined())
      loss = loss * conform_target(output, module.buffers[0], "weight");
    return reduced(loss.mean(-1), reduce);
  }
};

}  // namespace

void add_binary_losses(Kinds& kinds) {
  kinds.push_back(declare_loss<BinaryCrossEntropy>("bce", "torch.nn.BCELoss")
                      .expects<data::Output::probability>()
                      .with_inputs({{"x", "y", "weights"}}));
  kinds.push_back(
      logit_loss_kind<LogitCrossEntropy<2, 3>>("bcelogits").expects<data::Output::logit>());
  kinds.push_back(declare_loss<MultiLabelSoftMargin>("multisoft",
                                                     "torch.nn.MultiLabelSoftMarginLoss",
                                                     {class_weight_option<MultiLabelSoftMargin>()})
                      .expects<data::Output::logit>());
}

void add_loss_function_kinds(Kinds& kinds) {
  kinds.push_back(logit_loss_kind<LogitCrossEntropy<2, 2>>("bcelogit1"));
  kinds.push_back(
      logit_loss_kind<LogitCrossEntropy<3, 3>>("bcelogit2").with_inputs({{"x", "y", "weights"}}));
}

}  // namespace kiln::nn
