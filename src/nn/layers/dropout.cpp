#include "nn/layers/dropout.h"

#include "nn/layers/catalog.h"
#include "nn/layers/common.h"
#include "nn/layers/linear.h"
#include "nn/layers/shortcuts.h"

namespace kiln::nn {
namespace {

template <Tensor (*drop)(const Tensor&, double, bool), Tensor& (*overwrite)(Tensor&, double, bool)>
struct DropoutVariant {
  double p = 0.5;
  bool inplace = false;

  Tensor forward(Module& module, Tensor x) const {
    return inplace ? overwrite(x, p, module.training()) : drop(x, p, module.training());
  }
};

using AlphaDropout = DropoutVariant<at::alpha_dropout, at::alpha_dropout_>;
using ChannelAlphaDropout = DropoutVariant<at::feature_alpha_dropout, at::feature_alpha_dropout_>;

// An input without N dimensions after its batch and channels is taken to have no batch.
template <int64_t N>
struct ChannelDropout {
  double p = 0.5;
  bool inplace = false;

  Tensor forward(Module& module, const Tensor& x) const {
    const DropoutVariant<at::feature_dropout, at::feature_dropout_> drop{p, inplace};
    if (x.dim() == N + 2) return drop.forward(module, x);
    return drop.forward(module, x.unsqueeze(0)).squeeze(0);
  }
};

template <class Layer>
Kind dropout_kind(const char* name, const char* pytorch) {
  return declare<Layer>(name, pytorch,
                        {option("p", &Layer::p, "probability of dropping").at_least(0).at_most(1),
                         inplace_option<Layer>()});
}

// Stochastic depth: drops whole rows of a batch.
struct DropPath {
  double p = 0;

  Tensor forward(Module& module, const Tensor& x) const {
    if (p == 0 || !module.training()) return x;
    check_floating(module, x);
    if (x.dim() == 0) fail("droppath needs a batch, got a scalar");
    at::DimVector shape(x.dim(), 1);
    shape[0] = x.size(0);
    const Tensor kept = (at::rand(shape, x.options()) + (1 - p)).floor().clamp_max(1);
    return p == 1 ? x * kept : x / (1 - p) * kept;
  }
};

struct DroppingRelu {
  double p = 0.1;

  Tensor forward(Module& module, const Tensor& x) const {
    check_floating(module, x);
    return p > 0 && module.training() ? quick_relu_dropout(x, p) : x.relu();
  }
};

}  // namespace

Tensor Dropout::forward(Module& module, const Tensor& x) const {
  return DropoutVariant<at::dropout, at::dropout_>{p, inplace}.forward(module, x);
}

void add_dropouts(Kinds& kinds) {
  kinds.insert(kinds.end(),
               {dropout_kind<Dropout>("drop", "torch.nn.Dropout"),
                dropout_kind<ChannelDropout<2>>("drop2d", "torch.nn.Dropout2d"),
                dropout_kind<ChannelDropout<3>>("drop3d", "torch.nn.Dropout3d"),
                dropout_kind<AlphaDropout>("adrop", "torch.nn.AlphaDropout"),
                dropout_kind<ChannelAlphaDropout>("fadrop", "torch.nn.FeatureAlphaDropout")});
  kinds.push_back(
      declare<DroppingRelu>("reludrop", "",
                            {option("p", &DroppingRelu::p, "probability of dropping, after a ReLU")
                                 .at_least(0)
                                 .at_most(1)})
          .described("relu and then dropout, in one pass.")
          .beyond_ktorch());
  kinds.push_back(declare<DropPath>(
      "droppath", "torchvision.ops.StochasticDepth",
      {option("p", &DropPath::p, "probability of dropping a row").at_least(0).at_most(1)}));
}

}  // namespace kiln::nn
