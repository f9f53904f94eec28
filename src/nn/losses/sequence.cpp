// Connectionist temporal classification.
#include "nn/layers/common.h"
#include "nn/losses/catalog.h"
#include "nn/losses/common.h"
#include "ops/guards.h"

namespace kiln::nn {
namespace {

struct TemporalClassification {
  static constexpr InputCount inputs{4, 4};
  int64_t blank = 0;
  bool zeroinf = false;
  std::string reduce = "mean";

  Tensor forward(const Tensors& given) const {
    const Tensor& scores = given[0];
    check_floating_output(scores);
    const Tensor targets = as_indices(given[1], "targets").to(scores.device());
    const Tensor times = as_indices(given[2], "inputlengths").cpu().flatten();
    const Tensor lengths = as_indices(given[3], "targetlengths").cpu().flatten();
    static const ops::Guards guards("ctc_loss.Tensor",
                                    {"logprobs", "targets", "inputlengths", "targetlengths"});
    guards.check(scores, targets, times, lengths, blank);
    return at::ctc_loss(scores, targets, times, lengths, blank, reduction(reduce), zeroinf);
  }

  // The batch is not the first dimension of the output.
  BatchWeight batch_weight(Module&, const Tensors& given) const {
    return static_cast<double>(given[3].numel());
  }
};

}  // namespace

void add_sequence_losses(Kinds& kinds) {
  using Layer = TemporalClassification;
  kinds.push_back(
      declare_loss<Layer>(
          "ctc", "torch.nn.CTCLoss",
          {option("blank", &Layer::blank, "the class that stands for no label").at_least(0),
           option("zeroinf", &Layer::zeroinf, "count an impossible alignment as zero")})
          .with_inputs({{"logprobs", "targets", "inputlengths", "targetlengths"}, 2}));
}

}  // namespace kiln::nn
