#include "nn/layers/linear.h"

#include <cmath>

#include "nn/init.h"
#include "nn/layers/catalog.h"
#include "nn/layers/common.h"
#include "nn/layers/shortcuts.h"
#include "tensor/dtype.h"

namespace kiln::nn {
namespace {

struct Bilinear {
  int64_t in1 = 20;
  int64_t in2 = 30;
  int64_t out = 40;
  bool bias = true;

  InferredSizes inferred_sizes() {
    return {{.size = &in1, .input_dim = -1, .weight_dim = 1},
            {.size = &in2, .input_dim = -1, .weight_dim = 2, .input = 1}};
  }

  void build(Module& module) const {
    add_checked_parameter(module, "weight", {out, in1, in2});
    add_checked_parameter(module, "bias", {out}, bias);
  }

  void initialize(Module& module) const {
    const double bound = 1 / std::sqrt(static_cast<double>(in1));
    module.parameters[0].uniform_(-bound, bound);
    if (bias) module.parameters[1].uniform_(-bound, bound);
  }

  Tensor forward(Module& module, const Tensor& x, const Tensor& y) const {
    check_floating(module, x);
    check_floating(module, y);
    return at::bilinear(x, y, module.parameters[0], module.parameters[1]);
  }
};

// A function of `count` inputs, a weight and an optional bias, in the precision of the weight.
template <size_t count>
struct AffineFunction {
  static constexpr InputCount inputs{count + 1, count + 2};

  Tensor forward(const Tensors& given) const {
    const Tensor& weight = given[count];
    const auto input = [&](size_t i) {
      return i < given.size() ? in_precision_of(weight, given[i]) : Tensor();
    };
    if (count == 1) return at::linear(input(0), weight, input(2));
    if (weight.dim() != 3) {
      fail("weight must be out x in1 x in2, got ", tensor::shape_text(weight.sizes()));
    }
    return at::bilinear(input(0), input(1), weight, input(3));
  }
};

struct MatrixProduct {
  Tensor forward(const Tensor& x, const Tensor& y) const { return at::matmul(x, y); }
};

struct ElementSum {
  Tensor forward(const Tensor& x, const Tensor& y) const { return x + y; }
};

struct MeanOver {
  AtomOrList<int64_t> dim{{1}};
  bool keepdim = false;

  Tensor forward(Module& module, const Tensor& x) const {
    check_floating(module, x);
    return x.mean(dim.items, keepdim);
  }
};

struct ElementProduct {
  Tensor forward(const Tensor& x, const Tensor& y) const { return x * y; }
};

}  // namespace

void check_floating(const Module& module, const Tensor& x) {
  if (x.is_floating_point() || x.is_complex()) return;
  fail(module.kind().name, " needs reals or floats, got ", tensor::dtype_of(x.scalar_type()).name,
       " values: cast them with \"e\"$");
}

void Linear::build(Module& module) const {
  add_checked_parameter(module, "weight", {out, in});
  add_checked_parameter(module, "bias", {out}, bias);
}

void Linear::initialize(Module& module) const {
  initialize_weight_and_bias(module.parameters[0], module.parameters[1]);
}

Tensor Linear::forward(Module& module, const Tensor& x) const {
  check_floating(module, x);
  if (x.dim() == 0 || x.size(-1) != in) {
    fail("linear needs ", counted(in, "feature"), " in the last dimension, got ",
         tensor::shape_text(x.sizes()));
  }
  return quick_linear(x, module.parameters[0], module.parameters[1]);
}

void add_linear_layers(Kinds& kinds) {
  kinds.push_back(declare<Linear>("linear", "torch.nn.Linear",
                                  {inferable(required("in", &Linear::in, "input features")),
                                   required("out", &Linear::out, "output features").at_least(1),
                                   option("bias", &Linear::bias, "learn an offset")})
                      .with(Trait::dense));
  kinds.push_back(
      declare<Bilinear>("bilinear", "torch.nn.Bilinear",
                        {inferable(required("in1", &Bilinear::in1, "features of the first input")),
                         inferable(required("in2", &Bilinear::in2, "features of the second")),
                         required("out", &Bilinear::out, "output features").at_least(1),
                         option("bias", &Bilinear::bias, "learn an offset")}));
  kinds.push_back(declare<MatrixProduct>("matmul", "torch.matmul"));
  kinds.push_back(declare<ElementProduct>("mul", "torch.mul"));
  kinds.push_back(declare<ElementSum>("add", "torch.add").beyond_ktorch());
  kinds.push_back(
      declare<MeanOver>("mean", "torch.mean",
                        {option("dim", &MeanOver::dim, "dimensions to average over").always_shown(),
                         option("keepdim", &MeanOver::keepdim, "keep them, with a size of 1")})
          .beyond_ktorch());
}

void add_linear_functions(Kinds& kinds) {
  kinds.push_back(declare<AffineFunction<1>>("linear", "torch.nn.functional.linear")
                      .with_inputs({{"x", "weight", "bias"}}));
  kinds.push_back(declare<AffineFunction<2>>("bilinear", "torch.nn.functional.bilinear")
                      .with_inputs({{"x1", "x2", "weight", "bias"}}));
}

}  // namespace kiln::nn
