#include "optim/fused.h"

namespace kiln::optim {
namespace {

struct Adagrad {
  static constexpr Slot slots[]{{"step", Slot::count}, {"sum"}};
  static constexpr bool takes_sparse = true;

  double lr = 0.01;
  double lrdecay = 0;
  double decay = 0;
  double init = 0;
  double eps = 1e-10;

  void start(const Tensor& parameter, NamedTensors& state) const {
    if (!state[1].defined()) state[1] = at::full_like(parameter, init);
  }

  void fused(const FusedArguments& call) const {
    at::_fused_adagrad_(call.parameters, call.gradients, call.state[1], call.state[0], call.rate,
                        lrdecay, decay, eps, /*maximize=*/false, call.grad_scale, call.found_inf);
  }

  void update(const Tensor& parameter, Tensor gradient, NamedTensors& state) const {
    start(parameter, state);
    const Tensor& sum = state[1];
    const double rate = lr / (1 + static_cast<double>(count_step(state[0]) - 1) * lrdecay);
    if (decay != 0) gradient = gradient.to_dense().add(parameter, decay);
    if (!gradient.is_sparse()) {
      sum.addcmul_(gradient, gradient);
      parameter.addcdiv_(gradient, sum.sqrt().add_(eps), -rate);
      return;
    }
    // Only the rows that have a gradient are touched. Repeated ones must add up before squaring.
    gradient = gradient.coalesce().clone();
    sum.add_(gradient.square());
    gradient._values().div_(sum.sparse_mask(gradient)._values().sqrt().add_(eps));
    parameter.add_(gradient, -rate);
  }
};

}  // namespace

void add_adagrad(Rules& rules) {
  rules.push_back(declare<Adagrad>(
      "adagrad", "torch.optim.Adagrad",
      {amount("lrdecay", &Adagrad::lrdecay, "how fast the learning rate falls with each step"),
       amount("decay", &Adagrad::decay, "weight decay"),
       amount("init", &Adagrad::init, "first value of the sum of squared gradients"),
       amount("eps", &Adagrad::eps, "added to the denominator")}));
}

}  // namespace kiln::optim
