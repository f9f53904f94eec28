#include <cmath>

#include "nn/init.h"
#include "nn/layers/catalog.h"
#include "nn/layers/common.h"
#include "nn/layers/linear.h"
#include "ops/convolution_layout.h"
#include "ops/limits.h"
#include "tensor/dtype.h"

namespace kiln::nn {
namespace {

void check_channel_groups(int64_t in, int64_t out, int64_t groups) {
  if (in % groups != 0 || out % groups != 0) {
    fail("groups (", groups, ") must divide both in (", in, ") and out (", out, ")");
  }
}

void add_kernel(Module& module, at::DimVector shape, at::IntArrayRef size) {
  shape.append(size.begin(), size.end());
  add_checked_parameter(module, "weight", shape);
}

void check_convolution_input(const Module& module, const Tensor& x, int64_t in, int64_t spatial) {
  check_floating(module, x);
  check_spatial(module, x, spatial);
  if (x.size(-1 - spatial) != in) {
    fail(module.kind().name, " needs ", counted(in, "channel"), " before the last ",
         counted(spatial, "dimension"), ", got ", tensor::shape_text(x.sizes()));
  }
}

// Refuses a result, or the padded intermediate behind it, with `channels` and these sizes, if it is
// empty or could not fit in memory.
void check_convolution_result(const Tensor& x, int64_t channels, std::span<const double> sizes) {
  double elements = static_cast<double>(channels);
  if (x.sizes().size() == sizes.size() + 2) elements *= static_cast<double>(x.size(0));
  for (const double size : sizes) {
    if (size < 1)
      fail("the input (", tensor::shape_text(x.sizes()), ") is too small for the kernel");
    elements *= size;
  }
  check_result_fits(elements, x);
}

void check_convolution_steps(at::IntArrayRef steps) {
  const int64_t longest = std::ranges::max(steps);
  if (longest <= ops::largest_convolution_stride) return;
  fail("stride is ", longest, "; the limit is ", ops::largest_convolution_stride);
}

// A causal convolution pads only the start of the sequence, so no output depends on a later step.
template <size_t N, bool causal = false>
struct Convolution {
  int64_t in = 16;
  int64_t out = 32;
  Sizes<N> size = each<N>(3);
  Sizes<N> stride = each<N>(1);
  std::variant<Sizes<N>, std::string> pad = each<N>(0);
  Sizes<N> dilate = each<N>(1);
  int64_t groups = 1;
  bool bias = true;
  std::string padmode = "zeros";

  void finish() const {
    check_channel_groups(in, out, groups);
    if (pads_to_same() && stride != each<N>(1)) fail("pad `same needs a stride of 1");
  }

  InferredSizes inferred_sizes() {
    return {{.size = &in, .input_dim = -1 - int64_t{N}, .weight_dim = 1, .groups = groups}};
  }

  void build(Module& module) const {
    add_kernel(module, {out, in / groups}, size);
    module.add_parameter("bias", {out}, bias);
  }

  void initialize(Module& module) const {
    initialize_weight_and_bias(module.parameters[0], module.parameters[1]);
  }

  Tensor forward(Module& module, const Tensor& x) const {
    check_convolution_input(module, x, in, N);
    const at::DimVector sides = margins();
    std::array<double, N> canvas{}, result{};
    Sizes<N> steps = stride;
    for (size_t i = 0; i < N; ++i) {
      const size_t pair = 2 * (N - 1 - i);
      canvas[i] = static_cast<double>(x.sizes()[x.dim() - N + i]) +
                  static_cast<double>(sides[pair] + sides[pair + 1]);
      const double positions = canvas[i] - static_cast<double>(dilate[i] * (size[i] - 1));
      result[i] = std::ceil(positions / static_cast<double>(stride[i]));
      // oneDNN's work grows with the stride, even where no second step is taken.
      if (result[i] == 1) steps[i] = static_cast<int64_t>(positions);
    }
    check_convolution_result(x, out, result);
    check_convolution_result(x, in, canvas);
    check_convolution_steps(steps);

    const auto convolve = [&](Tensor input, at::IntArrayRef zeros) {
      Tensor weight = module.parameters[0];
      const Tensor& offset = module.parameters[1];
      ops::avoid_faulty_convolution(input, weight, steps, groups);
      if constexpr (N == 1) return at::conv1d(input, weight, offset, steps, zeros, dilate, groups);
      if constexpr (N == 2) return at::conv2d(input, weight, offset, steps, zeros, dilate, groups);
      if constexpr (N == 3) return at::conv3d(input, weight, offset, steps, zeros, dilate, groups);
    };
    const auto* amounts = std::get_if<Sizes<N>>(&pad);
    if (amounts && padmode == "zeros" && !causal) return convolve(x, *amounts);
    return convolve(padded(x, sides, padmode == "zeros" ? "constant" : padmode), each<N>(0));
  }

  bool pads_to_same() const { return pad == decltype(pad)("same"); }

  // Before and after each dimension, the last dimension first.
  at::DimVector margins() const {
    if (causal) return {dilate[0] * (size[0] - 1), 0};
    const auto* amounts = std::get_if<Sizes<N>>(&pad);
    at::DimVector result;
    for (size_t i = N; i-- > 0;) {
      const int64_t same = pads_to_same() ? dilate[i] * (size[i] - 1) : 0;
      const int64_t total = amounts ? 2 * (*amounts)[i] : same;
      result.append({total / 2, total - total / 2});
    }
    return result;
  }
};

template <size_t N>
Kind convolution_kind() {
  using Layer = Convolution<N>;
  return declare<Layer>(
      text("conv", N, "d"), text("torch.nn.Conv", N, "d"),
      {inferable(required("in", &Layer::in, "input channels")),
       required("out", &Layer::out, "output channels").at_least(1),
       extent(required("size", &Layer::size, "kernel size")),
       extent(option("stride", &Layer::stride, "step between positions")),
       extent(option("pad", &Layer::pad, "padding on each side"), 0).one_of({"same", "valid"}),
       extent(option("dilate", &Layer::dilate, "spacing of kernel elements")),
       option("groups", &Layer::groups, "groups of channels kept apart").at_least(1),
       option("bias", &Layer::bias, "learn an offset"),
       option("padmode", &Layer::padmode, "what fills the padding")
           .one_of({"zeros", "reflect", "replicate", "circular"})});
}

Kind causal_convolution_kind() {
  using Layer = Convolution<1, true>;
  return declare<Layer>(
             "causalconv1d", "",
             {inferable(required("in", &Layer::in, "input channels")),
              required("out", &Layer::out, "output channels").at_least(1),
              extent(required("size", &Layer::size, "kernel size")),
              extent(option("dilate", &Layer::dilate, "spacing of kernel elements")),
              option("groups", &Layer::groups, "groups of channels kept apart").at_least(1),
              option("bias", &Layer::bias, "learn an offset")})
      .with(Trait::mixes_steps)
      .described(
          "A conv1d that is padded on the left alone, so that no output depends on a later step.")
      .beyond_ktorch();
}

template <size_t N>
struct TransposedConvolution {
  int64_t in = 128;
  int64_t out = 64;
  Sizes<N> size = each<N>(5);
  Sizes<N> stride = each<N>(1);
  Sizes<N> pad = each<N>(0);
  Sizes<N> outpad = each<N>(0);
  int64_t groups = 1;
  bool bias = true;
  Sizes<N> dilate = each<N>(1);
  std::string padmode = "zeros";

  void finish() const {
    check_channel_groups(in, out, groups);
    for (size_t i = 0; i < N; ++i) {
      if (outpad[i] >= std::max(stride[i], dilate[i])) {
        fail("outpad (", outpad[i], ") must be less than stride or dilate");
      }
    }
  }

  InferredSizes inferred_sizes() { return {{.size = &in, .input_dim = -1 - int64_t{N}}}; }

  void build(Module& module) const {
    add_kernel(module, {in, out / groups}, size);
    module.add_parameter("bias", {out}, bias);
  }

  void initialize(Module& module) const {
    initialize_weight_and_bias(module.parameters[0], module.parameters[1]);
  }

  Tensor forward(Module& module, const Tensor& x) const {
    check_convolution_input(module, x, in, N);
    std::array<double, N> canvas{}, result{};
    Sizes<N> steps = stride;
    for (size_t i = 0; i < N; ++i) {
      const int64_t length = x.sizes()[x.dim() - N + i];
      canvas[i] = static_cast<double>(length - 1) * static_cast<double>(stride[i]) +
                  static_cast<double>(dilate[i] * (size[i] - 1) + 1 + outpad[i]);
      result[i] = canvas[i] - static_cast<double>(2 * pad[i]);
      if (length == 1) steps[i] = std::min(stride[i], outpad[i] + 1);  // as in Convolution
    }
    check_convolution_result(x, out, result);
    check_convolution_result(x, out, canvas);
    check_convolution_steps(steps);
    constexpr std::array convolutions{at::conv_transpose1d, at::conv_transpose2d,
                                      at::conv_transpose3d};
    Tensor input = x, weight = module.parameters[0];
    ops::avoid_faulty_convolution(input, weight, steps, groups);
    return convolutions[N - 1](input, weight, module.parameters[1], steps, pad, outpad, groups,
                               dilate);
  }
};

template <size_t N>
Kind transposed_convolution_kind() {
  using Layer = TransposedConvolution<N>;
  return declare<Layer>(
      text("convtranspose", N, "d"), text("torch.nn.ConvTranspose", N, "d"),
      {inferable(required("in", &Layer::in, "input channels")),
       required("out", &Layer::out, "output channels").at_least(1),
       extent(required("size", &Layer::size, "kernel size")),
       extent(option("stride", &Layer::stride, "step between positions in the output")),
       extent(option("pad", &Layer::pad, "cut from each side of the output"), 0),
       extent(option("outpad", &Layer::outpad, "added to one side of the output"), 0),
       option("groups", &Layer::groups, "groups of channels kept apart").at_least(1),
       option("bias", &Layer::bias, "learn an offset"),
       extent(option("dilate", &Layer::dilate, "spacing of kernel elements")),
       option("padmode", &Layer::padmode, "what fills the padding").one_of({"zeros"})});
}

// Unfold cuts an image into the patches that a convolution would see, and fold sums them back.
template <bool folds>
struct Patches {
  Sizes<2> out{4, 6};
  Sizes<2> size{2, 3};
  Sizes<2> dilate = each<2>(1);
  Sizes<2> pad = each<2>(0);
  Sizes<2> stride = each<2>(1);

  Tensor forward(Module& module, const Tensor& x) const {
    check_spatial(module, x, folds ? 1 : 2);
    const double planes = element_count(x.sizes().slice(0, x.dim() - (folds ? 1 : 2)));
    const at::IntArrayRef image = folds ? at::IntArrayRef(out) : x.sizes().slice(x.dim() - 2);
    double patches = 1;
    for (size_t i = 0; i < 2; ++i) {
      const double room = static_cast<double>(image[i]) +
                          static_cast<double>(2 * pad[i] - dilate[i] * (size[i] - 1) - 1);
      if (room < 0) fail("the image (", tensor::shape_text(image), ") is too small for a patch");
      patches *= room / static_cast<double>(stride[i]) + 1;
    }
    if (folds) {
      check_result_fits(planes / element_count(size) * element_count(out), x);
      return at::col2im(x, out, size, dilate, pad, stride);
    }
    check_result_fits(planes * element_count(size) * patches, x);
    return at::im2col(x, size, dilate, pad, stride);
  }
};

template <bool folds>
Kind patches_kind(const char* name, const char* pytorch) {
  using Layer = Patches<folds>;
  std::vector fields{extent(required("size", &Layer::size, "patch size")),
                     extent(option("dilate", &Layer::dilate, "spacing of a patch's elements")),
                     extent(option("pad", &Layer::pad, "padding on each side"), 0),
                     extent(option("stride", &Layer::stride, "step between patches"))};
  if (folds) fields.insert(fields.begin(), extent(required("out", &Layer::out, "image size")));
  return declare<Layer>(name, pytorch, std::move(fields)).functional();
}

}  // namespace

void add_convolutions(Kinds& kinds) {
  kinds.insert(kinds.end(),
               {convolution_kind<1>().with(Trait::mixes_steps), convolution_kind<2>(),
                convolution_kind<3>(), causal_convolution_kind(), transposed_convolution_kind<1>(),
                transposed_convolution_kind<2>(), transposed_convolution_kind<3>(),
                patches_kind<true>("fold", "torch.nn.Fold"),
                patches_kind<false>("unfold", "torch.nn.Unfold")});
}

}  // namespace kiln::nn
