// Connectionist temporal classification. ATen indexes by its targets without checking them.
#include "nn/layers/common.h"
#include "nn/losses/catalog.h"
#include "nn/losses/common.h"
#include "tensor/dtype.h"

namespace kiln::nn {
namespace {

// One length for each of `count` sequences, on the CPU.
Tensor sequence_lengths(const Tensor& given, int64_t count, int64_t most, std::string_view name) {
  if (given.numel() != count)
    fail(name, " must have ", counted(count, "item"), ", got ", given.numel());
  Tensor lengths = as_indices(given, name).cpu().flatten();
  check_index_range(lengths, 0, most + 1, name);
  return lengths;
}

struct TemporalClassification {
  static constexpr InputCount inputs{4, 4};
  int64_t blank = 0;
  bool zeroinf = false;
  std::string reduce = "mean";

  Tensor forward(const Tensors& given) const {
    const Tensor& scores = given[0];
    check_floating_output(scores);
    if (scores.dim() != 2 && scores.dim() != 3) {
      fail("logprobs must be time x batch x classes, got ", tensor::shape_text(scores.sizes()));
    }
    const int64_t count = scores.dim() == 3 ? scores.size(1) : 1;
    const int64_t classes = scores.size(-1);
    if (blank >= classes) fail("blank must be from 0 to ", classes - 1, ", got ", blank);

    const Tensor targets = as_indices(given[1], "targets").to(scores.device());
    if (targets.dim() != 1 && (targets.dim() != 2 || targets.size(0) != count)) {
      fail("targets must be one list, or ", counted(count, "row"), ", got ",
           tensor::shape_text(targets.sizes()));
    }
    const Tensor times = sequence_lengths(given[2], count, scores.size(0), "inputlengths");
    const Tensor lengths = sequence_lengths(given[3], count, targets.size(-1), "targetlengths");
    const Tensor labels = labels_used(targets, lengths);
    check_index_range(labels, 0, classes, "targets");
    if ((labels == blank).any().item<bool>()) fail("targets must not hold the blank, ", blank);
    return at::ctc_loss(scores, targets, times, lengths, blank, reduction(reduce), zeroinf);
  }

  // Rows may be padded with anything.
  static Tensor labels_used(const Tensor& targets, const Tensor& lengths) {
    if (targets.dim() == 2) {
      const Tensor used = at::arange(targets.size(1)) < lengths.unsqueeze(1);
      return targets.masked_select(used.to(targets.device()));
    }
    const auto total = lengths.sum().item<int64_t>();
    if (total > targets.size(0)) {
      fail("targetlengths add up to ", total, ", but there are ",
           counted(targets.size(0), "target"));
    }
    return targets.narrow(0, 0, total);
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
