#include "nn/layers/piecewise.h"

#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/autograd/custom_function.h>

#include "kernels/kernels.h"
#include "nn/layers/catalog.h"
#include "nn/layers/common.h"
#include "nn/layers/linear.h"
#include "nn/layers/shortcuts.h"
#include "tensor/dtype.h"

namespace kiln::nn {
namespace {

// `interpolated` in one kernel, where only the values need a gradient.
struct QuickInterpolation : torch::autograd::Function<QuickInterpolation> {
  static runtime::Curves curves_of(const Tensor& knots, int64_t width) {
    return {knots.const_data_ptr<float>(), knots.size(0), knots.size(1), width};
  }

  static Tensor forward(torch::autograd::AutogradContext* context, const Tensor& x,
                        const Tensor& knots, const Tensor& values) {
    // Copies, since the kernel trusts their sizes and a user can resize the originals.
    if (values.requires_grad()) context->save_for_backward({x.clone(), knots.clone()});
    at::DimVector sizes(x.sizes());
    sizes.push_back(values.size(2));
    Tensor y = at::empty(sizes, x.options());
    runtime::kernels().interpolate(curves_of(knots, values.size(2)), values.const_data_ptr<float>(),
                                   x.const_data_ptr<float>(), x.numel() / knots.size(0),
                                   y.mutable_data_ptr<float>());
    return y;
  }

  static Tensors backward(torch::autograd::AutogradContext* context, const Tensors& gradients) {
    const Tensors saved = context->get_saved_variables();
    const Tensor &x = saved[0], &knots = saved[1];
    const Tensor given = gradients[0].contiguous();
    Tensor of_values = at::zeros({knots.size(0), knots.size(1), given.size(-1)}, x.options());
    if (const bool has_graph = at::GradMode::is_enabled(); has_graph || !is_plain_reals(given)) {
      // The function is linear in `values`, so its gradient is the same at any values, even zeros.
      const at::AutoGradMode recording(true);
      const Tensor y = interpolated(x, knots, of_values.requires_grad_());
      return {{}, {}, torch::autograd::grad({y}, {of_values}, {given}, has_graph, has_graph)[0]};
    }
    runtime::kernels().add_knot_gradients(
        curves_of(knots, given.size(-1)), given.const_data_ptr<float>(), x.const_data_ptr<float>(),
        x.numel() / knots.size(0), of_values.mutable_data_ptr<float>());
    return {{}, {}, of_values};
  }
};

// A linear function of each feature, to which each bin adds a learnt increment (a rise). The rises
// start at zero, and each moves all the values above it, so training fits the smooth part first.
struct Piecewise {
  int64_t in = 16;
  int64_t out = 8;
  int64_t bins = 32;
  Tensor knots;

  InferredSizes inferred_sizes() { return {{.size = &in, .input_dim = -1}}; }

  void finish() {
    if (!knots.defined()) return;
    if (knots.dim() != 2 || knots.size(0) < 1 || knots.size(1) < 2 || knots.is_sparse() ||
        !knots.is_floating_point() || (in != unknown_size && knots.size(0) != in)) {
      fail("knots must be reals or floats, with a row of two or more for each feature, got ",
           tensor::shape_text(knots.sizes()));
    }
    if (!knots.isfinite().all().item<bool>() || knots.diff().lt(0).any().item<bool>()) {
      fail("each row of knots must be finite, and ascend");
    }
    in = knots.size(0);
    bins = knots.size(1) - 1;
  }

  void build(Module& module) const {
    add_checked_parameter(module, "weight", {in, out});
    add_checked_parameter(module, "bias", {in, out});
    add_checked_parameter(module, "rises", {in, bins, out});
    module.buffers.add("knots", knots.defined() ? knots.detach() : knots);
  }

  void link(Module& module) { knots = module.buffers[0]; }

  void initialize(Module& module) const {
    const double bound = 1 / std::sqrt(static_cast<double>(out));
    module.parameters[0].uniform_(-bound, bound);
    module.parameters[1].uniform_(-bound, bound);
    module.parameters[2].zero_();
  }

  std::pair<Tensor, Tensor> curves(Module& module) const {
    const Tensor& rises = module.parameters[2];
    constexpr double reach = 3;  // the range of the encoding `robust`
    const Tensor places =
        knots.defined() ? knots.detach().to(rises.options())
                        : at::linspace(-reach, reach, bins + 1, rises.options()).repeat({in, 1});
    const std::array sizes{in, bins + 1, out};
    const Tensor line = at::addcmul(module.parameters[1].unsqueeze(1), places.unsqueeze(2),
                                    module.parameters[0].unsqueeze(1));
    const Tensor heights = (rises * places.diff().gt(0).unsqueeze(2)).cumsum(1);
    const Tensor values = line + at::constant_pad_nd(heights, {0, 0, 1, 0});
    if (values.sizes() != at::IntArrayRef(sizes) || places.sizes() != values.sizes().slice(0, 2)) {
      fail("the tensors of piecewise do not have the sizes that its options give");
    }
    return {places.contiguous(), values};
  }

  Tensor forward(Module& module, const Tensor& x) const {
    check_floating(module, x);
    if (x.dim() == 0 || x.size(-1) != in || x.is_sparse()) {
      fail("piecewise needs ", counted(in, "feature"), " in the last dimension, got ",
           tensor::shape_text(x.sizes()));
    }
    check_result_fits(element_count(x.sizes()) * static_cast<double>(out), x);
    const auto [places, values] = curves(module);
    const Tensor dense = in_precision_of(values, x).contiguous();
    const bool is_quick = !dense.requires_grad() && is_plain_reals(dense) &&
                          is_plain_reals(places) && is_plain_reals(values);
    return is_quick ? QuickInterpolation::apply(dense, places, values)
                    : interpolated(dense, places, values);
  }
};

}  // namespace

Tensor interpolated(const Tensor& x, const Tensor& knots, const Tensor& values) {
  const int64_t features = knots.size(0), count = knots.size(1);
  const Tensor by_feature = x.detach().reshape({-1, features}).t().contiguous();
  const Tensor segments =
      (at::searchsorted(knots, by_feature, false, /*right=*/true) - 1).clamp(0, count - 2);
  const Tensor before =
      (segments.t() + at::arange(features, segments.options()) * count).reshape(x.sizes());
  const Tensor start = knots.take(before), length = knots.take(before + 1) - start;
  const Tensor share = ((x - start) / at::where(length > 0, length, 1)).clamp(0, 1);
  const Tensor table = values.flatten(0, 1);
  const Tensor low = at::embedding(table, before);
  return at::addcmul(low, share.unsqueeze(-1), at::embedding(table, before + 1) - low);
}

void add_piecewise(Kinds& kinds) {
  kinds.push_back(
      declare<Piecewise>(
          "piecewise", "",
          {inferable(required("in", &Piecewise::in, "input features")),
           extent(required("out", &Piecewise::out, "the size of each feature's embedding")),
           extent(
               option("bins", &Piecewise::bins, "equal bins from -3 to 3, unless knots are given")),
           option("knots", &Piecewise::knots, "the edges of the bins, in a row for each feature")})
          .described("Embeds each number as a vector, by a learnt piecewise-linear function.")
          .beyond_ktorch());
}

}  // namespace kiln::nn
