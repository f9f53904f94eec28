#include "optim/fused.h"

namespace kiln::optim {
namespace {

struct Sgd {
  static constexpr Slot slots[]{{"momentum_buffer"}};
  static constexpr bool takes_sparse = true;

  double lr = 0.01;
  double momentum = 0;
  double dampening = 0;
  double decay = 0;
  bool nesterov = false;

  void finish() const {
    if (nesterov && (momentum == 0 || dampening != 0)) {
      fail("nesterov needs some momentum and no dampening");
    }
  }

  // The first step is not dampened. Otherwise it is like any other, from a velocity of zero.
  bool needs_plain_step(const NamedTensors& state) const {
    return momentum != 0 && dampening != 0 && !state[0].defined();
  }

  void start(const Tensor& parameter, NamedTensors& state) const {
    if (momentum != 0) zeros_at_first(state[0], parameter);
  }

  void fused(const FusedArguments& call) const {
    at::_fused_sgd_(call.parameters, call.gradients,
                    momentum != 0 ? at::TensorList(call.state[0]) : at::TensorList(), decay,
                    momentum, call.rate, dampening, nesterov, /*maximize=*/false,
                    /*is_first_step=*/false, call.grad_scale, call.found_inf);
  }

  // Runs at every step: SGD keeps no step count, so a resumed run could not repeat a sparser
  // schedule.
  void flush_subnormals(const NamedTensors& state) const {
    if (momentum != 0) flush_near_subnormals(state[0], 1e4);
  }

  void update(const Tensor& parameter, Tensor gradient, NamedTensors& state) const {
    if (decay != 0) gradient = gradient.to_dense().add(parameter, decay);
    if (momentum != 0) {
      gradient = gradient.to_dense();
      Tensor& velocity = state[0];
      if (velocity.defined()) {
        velocity.mul_(momentum).add_(gradient, 1 - dampening);
      } else {
        velocity = gradient.clone();
      }
      gradient = nesterov ? gradient.add(velocity, momentum) : velocity;
    }
    parameter.add_(gradient, -lr);
  }
};

}  // namespace

void add_sgd(Rules& rules) {
  rules.push_back(declare<Sgd>(
      "sgd", "torch.optim.SGD",
      {amount("momentum", &Sgd::momentum, "share of the last step that is kept"),
       option("dampening", &Sgd::dampening, "share of the gradient left out of the momentum")
           .above(-HUGE_VAL)
           .below(HUGE_VAL),
       amount("decay", &Sgd::decay, "weight decay"),
       option("nesterov", &Sgd::nesterov, "use Nesterov's momentum")}));
}

}  // namespace kiln::optim
