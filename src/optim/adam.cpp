#include <cmath>

#include "optim/fused.h"

namespace kiln::optim {
namespace {

// AdamW shrinks the weights directly; Adam adds the decay to the gradient.
template <bool decoupled>
struct Adam {
  static constexpr Slot slots[]{
      {"step", Slot::count}, {"exp_avg"}, {"exp_avg_sq"}, {"max_exp_avg_sq", Slot::elements, true}};

  double lr = 0.001;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double eps = 1e-8;
  double decay = decoupled ? 0.01 : 0;
  bool amsgrad = false;

  void start(const Tensor& parameter, NamedTensors& state) const {
    for (size_t slot = 1; slot <= (amsgrad ? 3 : 2); ++slot) zeros_at_first(state[slot], parameter);
  }

  void fused(const FusedArguments& call) const {
    constexpr auto kernel = decoupled ? at::_ops::_fused_adamw__tensor_lr::call
                                      : at::_ops::_fused_adam__tensor_lr::call;
    kernel(call.parameters, call.gradients, call.state[1], call.state[2],
           amsgrad ? at::TensorList(call.state[3]) : at::TensorList(), call.state[0], call.rate,
           beta1, beta2, decay, eps, amsgrad, /*maximize=*/false, call.grad_scale, call.found_inf);
  }

  // Runs every 32 steps, and the margins cover the decay in between. A moment this small is
  // negligible only because `eps` is added to the denominator, so a tiny `eps` turns this off.
  void flush_subnormals(const NamedTensors& state) const {
    if (*state[0].const_data_ptr<int64_t>() % 32 != 0 || eps < 1e-12) return;
    flush_near_subnormals(state[1], 1e8);
    flush_near_subnormals(state[2], 10);
  }

  void update(const Tensor& parameter, Tensor gradient, NamedTensors& state) const {
    const auto step = static_cast<double>(count_step(state[0]));
    start(parameter, state);
    const Tensor& mean = state[1];
    const Tensor& square = state[2];
    if (decay != 0 && decoupled) parameter.mul_(1 - lr * decay);
    if (decay != 0 && !decoupled) gradient = gradient.add(parameter, decay);

    mean.lerp_(gradient, 1 - beta1);
    square.mul_(beta2).addcmul_(gradient, gradient, 1 - beta2);
    if (amsgrad) state[3].clamp_min_(square);
    const Tensor scale = (amsgrad ? state[3] : square).sqrt();
    scale.div_(std::sqrt(1 - std::pow(beta2, step))).add_(eps);
    parameter.addcdiv_(mean, scale, -lr / (1 - std::pow(beta1, step)));
  }
};

template <class Options>
Rule adam_rule(const char* name, const char* pytorch) {
  return declare<Options>(
      name, pytorch,
      {option("beta1", &Options::beta1, "decay of the mean gradient").at_least(0).below(1),
       option("beta2", &Options::beta2, "decay of the mean squared gradient").at_least(0).below(1),
       amount("eps", &Options::eps, "added to the denominator"),
       amount("decay", &Options::decay, "weight decay"),
       option("amsgrad", &Options::amsgrad, "divide by the largest mean square so far")});
}

}  // namespace

void add_adam(Rules& rules) {
  rules.push_back(adam_rule<Adam<false>>("adam", "torch.optim.Adam"));
  rules.push_back(adam_rule<Adam<true>>("adamw", "torch.optim.AdamW"));
}

}  // namespace kiln::optim
