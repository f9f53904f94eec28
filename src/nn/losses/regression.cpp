// Losses that compare each element of the output with one of the target.
#include "nn/layers/common.h"
#include "nn/losses/catalog.h"
#include "nn/losses/common.h"
#include "tensor/dtype.h"

namespace kiln::nn {
namespace {

template <Tensor (*function)(const Tensor&, const Tensor&, int64_t)>
struct ElementLoss {
  std::string reduce = "mean";

  Tensor forward(const Tensor& output, const Tensor& target) const {
    return function(output, conform_target(output, target), reduction(reduce));
  }
};

struct HuberLoss {
  double delta = 1;
  std::string reduce = "mean";

  Tensor forward(const Tensor& output, const Tensor& target) const {
    return at::huber_loss(output, conform_target(output, target), reduction(reduce), delta);
  }
};

struct SmoothL1Loss {
  std::optional<double> beta;
  std::string reduce = "mean";

  Tensor forward(const Tensor& output, const Tensor& target) const {
    return at::smooth_l1_loss(output, conform_target(output, target), reduction(reduce),
                              beta.value_or(1));
  }
};

// The pinball loss. With several quantiles, the output's last dimension has an item for each.
struct QuantileLoss {
  AtomOrList<double> quantiles{{0.5}};
  std::string reduce = "mean";

  Tensor forward(const Tensor& output, const Tensor& target) const {
    const Tensor losses = quantiles.items.size() == 1
                              ? pinball(conform_target(output, target) - output, quantiles.items[0])
                              : of_each_quantile(output, target);
    return reduced(losses, reduce);
  }

  static Tensor pinball(const Tensor& error, double quantile) {
    return at::maximum(error * quantile, error * (quantile - 1));
  }

  Tensor of_each_quantile(const Tensor& output, const Tensor& target) const {
    const int64_t count = std::ssize(quantiles.items);
    if (output.dim() == 0 || output.size(-1) != count) {
      fail("the output's last dimension must have an item for each of ", count, " quantiles, got ",
           tensor::shape_text(output.sizes()));
    }
    Tensors losses = output.unbind(-1);
    const Tensor wanted = conform_target(losses[0], target);
    for (int64_t i = 0; i < count; ++i) losses[i] = pinball(wanted - losses[i], quantiles.items[i]);
    return at::stack(losses, -1);
  }
};

// The output's last dimension has a mean, and the logarithm of a standard deviation.
struct GaussianLoss {
  double eps = 1e-6;
  std::string reduce = "mean";

  Tensor forward(const Tensor& output, const Tensor& target) const {
    if (output.dim() == 0 || output.size(-1) != 2) {
      fail("the output's last dimension must have a mean and the logarithm of a deviation, got ",
           tensor::shape_text(output.sizes()));
    }
    const Tensor mean = output.select(-1, 0);
    const Tensor error = conform_target(mean, target) - mean;
    const Tensor log_deviation = output.select(-1, 1).clamp_min(std::log(eps) / 2);
    return reduced(log_deviation + (error * (-log_deviation).exp()).square() / 2, reduce);
  }
};

struct PoissonLoss {
  bool log = true;
  bool full = false;
  double eps = 1e-8;
  std::string reduce = "mean";

  data::Output output() const { return log ? data::Output::log_value : data::Output::raw_value; }

  Tensor forward(const Tensor& output, const Tensor& target) const {
    return at::poisson_nll_loss(output, conform_target(output, target), log, full, eps,
                                reduction(reduce));
  }
};

struct DivergenceLoss {
  std::string reduce = "mean";

  Tensor forward(const Tensor& output, const Tensor& target) const {
    const bool by_row = reduce == "batchmean";
    const Tensor loss =
        at::kl_div(output, conform_target(output, target), reduction(by_row ? "sum" : reduce));
    return by_row && output.dim() > 0 ? loss / output.size(0) : loss;
  }
};

}  // namespace

void add_regression_losses(Kinds& kinds) {
  kinds.push_back(declare_loss<ElementLoss<at::mse_loss>>("mse", "torch.nn.MSELoss")
                      .expects<data::Output::value>());
  kinds.push_back(declare_loss<ElementLoss<at::l1_loss>>("l1", "torch.nn.L1Loss")
                      .expects<data::Output::value>());
  kinds.push_back(
      declare_loss<ElementLoss<at::soft_margin_loss>>("softmargin", "torch.nn.SoftMarginLoss"));
  kinds.push_back(
      declare_loss<HuberLoss>(
          "huber", "torch.nn.HuberLoss",
          {option("delta", &HuberLoss::delta, "error at which the loss turns linear").above(0)})
          .expects<data::Output::value>());
  kinds.push_back(
      declare_loss<SmoothL1Loss>(
          "smoothl1", "torch.nn.SmoothL1Loss",
          {option("beta", &SmoothL1Loss::beta, "error at which the loss turns linear; 1 if null")
               .at_least(0)})
          .expects<data::Output::value>());
  kinds.push_back(declare_loss<QuantileLoss>("quantileloss", "",
                                             {option("quantiles", &QuantileLoss::quantiles,
                                                     "one, or several with an output for each")
                                                  .above(0)
                                                  .below(1)})
                      .expects<data::Output::value>()
                      .described("The pinball loss, whose minimum is at a quantile of the target. "
                                 "It takes an output for each quantile.")
                      .beyond_ktorch());
  kinds.push_back(
      declare_loss<GaussianLoss>("gaussian", "",
                                 {option("eps", &GaussianLoss::eps, "the least variance").above(0)})
          .expects<data::Output::gaussian>()
          .described("The negative log-likelihood of a normal distribution, from a mean and the "
                     "logarithm of a deviation.")
          .beyond_ktorch());
  kinds.push_back(declare_loss<PoissonLoss>(
      "poissonloss", "torch.nn.PoissonNLLLoss",
      {option("log", &PoissonLoss::log, "the output is the log of the rate"),
       option("full", &PoissonLoss::full, "add Stirling's term for the target"),
       option("eps", &PoissonLoss::eps, "added to a rate before its log is taken").at_least(0)}));
  kinds.push_back(declare<DivergenceLoss>("kl", "torch.nn.KLDivLoss",
                                          {reduce_option<DivergenceLoss>().one_of(
                                              {"none", "mean", "sum", "batchmean"})})
                      .expects<data::Output::log_value>()
                      .functional());
}

}  // namespace kiln::nn
