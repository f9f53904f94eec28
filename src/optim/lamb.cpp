// Adam's update, scaled for each tensor by the ratio of its norm to the update's.
// You et al., "Large batch optimization for deep learning", 2019.
#include <cmath>

#include "optim/rule.h"

namespace kiln::optim {
namespace {

struct Lamb {
  static constexpr Slot slots[]{{"step", Slot::count}, {"exp_avg"}, {"exp_avg_sq"}};

  double lr = 0.001;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double eps = 1e-8;
  double decay = 0;
  bool unbiased = true;
  bool globalnorm = true;
  bool trustclip = true;
  double trustmin = 0;
  double trustmax = 1;

  void finish() const {
    if (trustclip && trustmin > trustmax) {
      fail("trustmin must be at most trustmax, got ", trustmin, " and ", trustmax);
    }
  }

  void update(const Tensor& parameter, const Tensor& gradient, NamedTensors& state) const {
    const auto step = static_cast<double>(count_step(state[0]));
    const auto bias = [&](double beta) { return unbiased ? 1 - std::pow(beta, step) : 1; };
    const Tensor& mean = zeros_at_first(state[1], parameter).lerp_(gradient, 1 - beta1);
    const Tensor& square =
        zeros_at_first(state[2], parameter).mul_(beta2).addcmul_(gradient, gradient, 1 - beta2);
    const Tensor change = mean.div(bias(beta1)).div_(square.div(bias(beta2)).sqrt_().add_(eps));
    if (decay != 0) change.add_(parameter, decay);

    const Tensor size = parameter.norm();
    const Tensor change_size = change.norm();
    const Tensor trust = at::where((size > 0) & (change_size > 0), size / change_size, 1);
    if (trustclip) trust.clamp_(trustmin, trustmax);
    parameter.add_(change.mul_(trust), -lr);
  }
};

}  // namespace

void add_lamb(Rules& rules) {
  rules.push_back(declare<Lamb>(
      "lamb", "",
      {option("beta1", &Lamb::beta1, "decay of the mean gradient").at_least(0).below(1),
       option("beta2", &Lamb::beta2, "decay of the mean squared gradient").at_least(0).below(1),
       amount("eps", &Lamb::eps, "added to the denominator"),
       amount("decay", &Lamb::decay, "weight decay"),
       option("unbiased", &Lamb::unbiased, "correct the means for having started at zero"),
       option("globalnorm", &Lamb::globalnorm, "divide the gradients by the norm of them all"),
       option("trustclip", &Lamb::trustclip, "keep the trust ratio between trustmin and trustmax"),
       amount("trustmin", &Lamb::trustmin, "least trust ratio"),
       option("trustmax", &Lamb::trustmax, "greatest trust ratio").at_least(0)}));
  rules.back().description =
      "LAMB: Adam, with each tensor's step scaled by the ratio of its norm to the step's own.";
}

}  // namespace kiln::optim
