#include <ATen/MemoryOverlap.h>

#include "nn/layers/catalog.h"
#include "nn/layers/common.h"
#include "nn/layers/linear.h"
#include "tensor/dtype.h"

namespace kiln::nn {
namespace {

// An activation without options.
template <Tensor (*function)(const Tensor&)>
struct Plain {
  Tensor forward(const Tensor& x) const { return function(x); }
};

struct Gelu {
  std::string approximate = "none";

  Tensor forward(const Tensor& x) const { return at::gelu(x, approximate); }
};

Tensor soft_sign(const Tensor& x) { return x / (x.abs() + 1); }
Tensor tanh_shrink(const Tensor& x) { return x - x.tanh(); }

Tensor channel_softmax(const Tensor& x) {
  if (x.dim() != 3 && x.dim() != 4) {
    fail("softmax2d needs 3 or 4 dimensions, got ", tensor::shape_text(x.sizes()));
  }
  return x.softmax(-3);
}

// An activation whose only option is to work in place.
template <Tensor (*function)(const Tensor&), Tensor& (*overwrite)(Tensor&)>
struct Rectifier {
  bool inplace = false;

  Tensor forward(Tensor x) const { return inplace ? overwrite(x) : function(x); }
};

template <class Layer>
Kind rectifier_kind(const char* name, const char* pytorch) {
  return declare<Layer>(name, pytorch, {inplace_option<Layer>()})
      .with(Trait::elementwise)
      .functional();
}

template <bool continuous>
struct Elu {
  double alpha = 1;
  bool inplace = false;

  Tensor forward(Tensor x) const {
    if (continuous) return inplace ? at::celu_(x, alpha) : at::celu(x, alpha);
    return inplace ? at::elu_(x, alpha) : at::elu(x, alpha);
  }
};

template <class Layer>
Kind elu_kind(const char* name, const char* pytorch) {
  return declare<Layer>(name, pytorch,
                        {option("alpha", &Layer::alpha, "how far below zero the result can go"),
                         inplace_option<Layer>()})
      .with(Trait::elementwise)
      .functional();
}

struct LeakyRelu {
  double slope = 0.01;
  bool inplace = false;

  Tensor forward(Tensor x) const {
    return inplace ? at::leaky_relu_(x, slope) : at::leaky_relu(x, slope);
  }
};

// The module follows the training mode; the function is told by `train`.
template <bool is_module>
struct RandomRelu {
  double lower = 1.0 / 8;
  double upper = 1.0 / 3;
  bool inplace = false;
  bool train = false;

  void finish() const {
    if (lower > upper) fail("lower (", lower, ") must not be above upper (", upper, ")");
  }

  Tensor forward(Module& module, Tensor x) const {
    const bool random = is_module ? module.training() : train;
    // In place, the random kernel writes over an expanded input without complaint.
    if (inplace && random) at::assert_no_internal_overlap(x);
    return inplace ? at::rrelu_(x, lower, upper, random) : at::rrelu(x, lower, upper, random);
  }
};

template <bool is_module>
Kind random_relu_kind(const char* pytorch) {
  using Layer = RandomRelu<is_module>;
  std::vector fields{option("lower", &Layer::lower, "least slope below zero"),
                     option("upper", &Layer::upper, "greatest slope below zero"),
                     inplace_option<Layer>()};
  if (!is_module) fields.push_back(option("train", &Layer::train, "draw the slopes at random"));
  return declare<Layer>("rrelu", pytorch, std::move(fields)).with(Trait::elementwise);
}

struct HardTanh {
  double min = -1;
  double max = 1;
  bool inplace = false;

  void finish() const {
    if (min > max) fail("min (", min, ") must not be above max (", max, ")");
  }

  Tensor forward(Tensor x) const {
    return inplace ? at::hardtanh_(x, min, max) : at::hardtanh(x, min, max);
  }
};

struct Threshold {
  double threshold = 0.1;
  double value = 0;
  bool inplace = false;

  Tensor forward(Tensor x) const {
    return inplace ? at::threshold_(x, threshold, value) : at::threshold(x, threshold, value);
  }
};

template <bool soft>
struct Shrink {
  double lambda = 0.5;

  Tensor forward(const Tensor& x) const {
    return soft ? at::softshrink(x, lambda) : at::hardshrink(x, lambda);
  }
};

template <class Layer>
Kind shrink_kind(const char* name, const char* pytorch) {
  return declare<Layer>(name, pytorch,
                        {option("lambda", &Layer::lambda, "values this near to zero become zero")})
      .with(Trait::elementwise)
      .functional();
}

struct Softplus {
  double beta = 1;
  double threshold = 20;

  Tensor forward(const Tensor& x) const { return at::softplus(x, beta, threshold); }
};

struct GatedLinearUnit {
  int64_t dim = -1;

  Tensor forward(const Tensor& x) const { return at::glu(x, dim); }
};

struct Prelu {
  int64_t in = 1;
  double init = 0.25;

  void build(Module& module) const { add_checked_parameter(module, "weight", {in}); }
  void initialize(Module& module) const { module.parameters[0].fill_(init); }

  Tensor forward(Module& module, const Tensor& x) const {
    check_floating(module, x);
    return at::prelu(x, module.parameters[0]);
  }
};

struct PreluFunction {
  Tensor forward(const Tensor& x, const Tensor& weight) const {
    return at::prelu(x, in_precision_of(x, weight));
  }
};

enum class SoftmaxForm { max, min, log };

template <SoftmaxForm form>
struct Softmax {
  int64_t dim = 1;

  Tensor forward(const Tensor& x) const {
    if (form == SoftmaxForm::log) return x.log_softmax(dim);
    return (form == SoftmaxForm::min ? -x : x).softmax(dim);
  }
};

template <SoftmaxForm form>
Kind softmax_kind(const char* name, const char* pytorch) {
  using Layer = Softmax<form>;
  return declare<Layer>(name, pytorch, {required("dim", &Layer::dim, "dimension to normalise")});
}

template <SoftmaxForm form>
struct SoftmaxFunction {
  std::optional<int64_t> dim;
  std::optional<at::ScalarType> dtype;

  Tensor forward(const Tensor& x) const {
    const int64_t implied = x.dim() <= 1 || x.dim() == 3 ? 0 : 1;
    return Softmax<form>{dim.value_or(implied)}.forward(dtype ? tensor::cast(x, *dtype) : x);
  }
};

template <SoftmaxForm form>
Kind softmax_function(const char* name, const char* pytorch) {
  using Layer = SoftmaxFunction<form>;
  return declare<Layer>(
      name, pytorch,
      {option("dim", &Layer::dim, "dimension to normalise; if null, 0 for 1 or 3 of them, else 1")
           .skippable(),
       option("dtype", &Layer::dtype, "type that the input is first cast to")});
}

}  // namespace

void add_activations(Kinds& kinds) {
  kinds.insert(
      kinds.end(),
      {declare<Plain<at::mish>>("mish", "torch.nn.Mish").with(Trait::elementwise),
       declare<Plain<at::sigmoid>>("sigmoid", "torch.nn.Sigmoid").with(Trait::elementwise),
       declare<Plain<at::silu>>("silu", "torch.nn.SiLU").with(Trait::elementwise),
       declare<Plain<at::tanh>>("tanh", "torch.nn.Tanh").with(Trait::elementwise),
       declare<Plain<channel_softmax>>("softmax2d", "torch.nn.Softmax2d"),
       declare<Plain<at::log_sigmoid>>("logsigmoid", "torch.nn.LogSigmoid")
           .with(Trait::elementwise)
           .functional(),
       declare<Plain<soft_sign>>("softsign", "torch.nn.Softsign")
           .with(Trait::elementwise)
           .functional(),
       declare<Plain<tanh_shrink>>("tanhshrink", "torch.nn.Tanhshrink")
           .with(Trait::elementwise)
           .functional(),
       rectifier_kind<Rectifier<at::relu, at::relu_>>("relu", "torch.nn.ReLU"),
       rectifier_kind<Rectifier<at::relu6, at::relu6_>>("relu6", "torch.nn.ReLU6"),
       rectifier_kind<Rectifier<at::selu, at::selu_>>("selu", "torch.nn.SELU"),
       elu_kind<Elu<false>>("elu", "torch.nn.ELU"), elu_kind<Elu<true>>("celu", "torch.nn.CELU"),
       shrink_kind<Shrink<false>>("hardshrink", "torch.nn.Hardshrink"),
       shrink_kind<Shrink<true>>("softshrink", "torch.nn.Softshrink"),
       softmax_kind<SoftmaxForm::max>("softmax", "torch.nn.Softmax"),
       softmax_kind<SoftmaxForm::min>("softmin", "torch.nn.Softmin"),
       softmax_kind<SoftmaxForm::log>("logsoftmax", "torch.nn.LogSoftmax"),
       random_relu_kind<true>("torch.nn.RReLU")});
  kinds.push_back(declare<Gelu>("gelu", "torch.nn.GELU",
                                {option("approximate", &Gelu::approximate, "the formula to use")
                                     .one_of({"none", "tanh"})
                                     .by_name_only()
                                     .shown_when_set()})
                      .with(Trait::elementwise));
  kinds.push_back(declare<LeakyRelu>("leakyrelu", "torch.nn.LeakyReLU",
                                     {option("slope", &LeakyRelu::slope, "slope below zero"),
                                      inplace_option<LeakyRelu>()})
                      .with(Trait::elementwise)
                      .functional());
  kinds.push_back(declare<HardTanh>("hardtanh", "torch.nn.Hardtanh",
                                    {option("min", &HardTanh::min, "least result"),
                                     option("max", &HardTanh::max, "greatest result"),
                                     inplace_option<HardTanh>()})
                      .with(Trait::elementwise)
                      .functional());
  kinds.push_back(
      declare<Threshold>("threshold", "torch.nn.Threshold",
                         {required("threshold", &Threshold::threshold, "values above it are kept"),
                          required("value", &Threshold::value, "what replaces the others"),
                          inplace_option<Threshold>()})
          .with(Trait::elementwise)
          .functional());
  kinds.push_back(declare<Softplus>(
                      "softplus", "torch.nn.Softplus",
                      {option("beta", &Softplus::beta, "sharpness of the bend"),
                       option("threshold", &Softplus::threshold, "linear once beta*x is above it")})
                      .with(Trait::elementwise)
                      .functional());
  kinds.push_back(
      declare<GatedLinearUnit>("glu", "torch.nn.GLU",
                               {option("dim", &GatedLinearUnit::dim, "dimension to halve")})
          .functional());
  kinds.push_back(
      declare<Prelu>(
          "prelu", "torch.nn.PReLU",
          {option("in", &Prelu::in, "slopes to learn: 1, or one a channel").at_least(1).skippable(),
           option("init", &Prelu::init, "their first value")})
          .with(Trait::elementwise));
}

void add_activation_functions(Kinds& kinds) {
  kinds.insert(
      kinds.end(),
      {declare<PreluFunction>("prelu", "torch.nn.functional.prelu")
           .with(Trait::elementwise)
           .with_inputs({{"x", "weight"}}),
       random_relu_kind<false>("torch.nn.functional.rrelu"),
       softmax_function<SoftmaxForm::max>("softmax", "torch.nn.functional.softmax"),
       softmax_function<SoftmaxForm::min>("softmin", "torch.nn.functional.softmin"),
       softmax_function<SoftmaxForm::log>("logsoftmax", "torch.nn.functional.log_softmax")});
}

}  // namespace kiln::nn
