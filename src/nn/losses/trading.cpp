// Losses that are a statistic of a whole batch, for each column of outputs. A third input weighs
// the rows, or each element.
#include "nn/losses/catalog.h"
#include "nn/losses/common.h"
#include "tensor/dtype.h"

namespace kiln::nn {
namespace {

// All are rows x columns.
class WeightedColumns {
 public:
  explicit WeightedColumns(const Tensors& in) {
    check_floating_output(in[0]);
    if (in[0].dim() == 0 || in[0].numel() == 0) fail("the output must have one or more rows");
    const int64_t rows = in[0].size(0);
    output = in[0].reshape({rows, -1});
    target = conform_target(in[0], in[1]).reshape({rows, -1});
    Tensor weights = at::ones_like(target);
    if (in.size() > 2 && in[2].defined()) {
      const Tensor given = conform_type(in[0], in[2], "the weights");
      if (given.dim() == 0 || given.size(0) != rows ||
          (given.numel() != rows && given.numel() != target.numel())) {
        fail("the weights must be one for each row or element, got ",
             tensor::shape_text(given.sizes()));
      }
      weights = weights * given.reshape({rows, -1});
    }
    has_rows_ = weights.gt(0).sum(0).gt(1);
    shares_ = weights / at::where(has_rows_, weights.sum(0), 1);
  }

  Tensor mean(const Tensor& x) const { return (x * shares_).sum(0); }
  // A constant column is left as exact zeros.
  Tensor centred(const Tensor& x) const {
    const Tensor shifted = x - x.detach().gather(0, shares_.argmax(0, /*keepdim=*/true));
    return shifted - mean(shifted);
  }
  // With a mean square of 1, so that `eps` means the same in any units.
  Tensor normalised(const Tensor& x) const {
    const Tensor square = mean(x.square());
    return x / at::where(square == 0, 1, square).sqrt();
  }
  // A column with fewer than two rows has no statistic, and counts as 0.
  Tensor loss_of(const Tensor& statistic) const { return -(statistic * has_rows_).mean(); }

  Tensor output, target;

 private:
  Tensor shares_, has_rows_;
};

struct BatchStatistic {
  static constexpr InputCount inputs{2, 3};
  static constexpr bool compares_rows = true;

  BatchWeight batch_weight(Module&, const Tensors& in) const {
    return in[0].size(0) > 1 ? static_cast<double>(in[0].size(0)) : 0.0;
  }
};

struct CorrelationLoss : BatchStatistic {
  double eps = 1e-12;

  Tensor forward(const Tensors& in) const {
    const WeightedColumns columns(in);
    const Tensor x = columns.centred(columns.output);
    const Tensor y = columns.normalised(columns.centred(columns.target));
    return columns.loss_of(columns.mean(x * y) / (columns.mean(x.square()) + eps).sqrt());
  }
};

struct SharpeLoss : BatchStatistic {
  double eps = 1e-12;

  Tensor forward(const Tensors& in) const {
    const WeightedColumns columns(in);
    const Tensor profit = columns.output * columns.normalised(columns.target);
    const Tensor variance = columns.mean(columns.centred(profit).square());
    return columns.loss_of(columns.mean(profit) / (variance + eps).sqrt());
  }
};

}  // namespace

void add_trading_losses(Kinds& kinds) {
  kinds.push_back(
      declare<CorrelationLoss>(
          "ic", "",
          {option("eps", &CorrelationLoss::eps, "added to the outputs' variance").above(0)})
          .described("Minus the correlation of the outputs with the targets, over the batch.")
          .beyond_ktorch());
  kinds.push_back(
      declare<SharpeLoss>(
          "sharpe", "",
          {option("eps", &SharpeLoss::eps, "added to the variance of the profits").above(0)})
          .described("Minus the Sharpe ratio of the batch, taking the outputs as positions and the "
                     "targets as returns.")
          .beyond_ktorch());
}

}  // namespace kiln::nn
