#include <cmath>
#include <limits>

#include "nn/layers/catalog.h"
#include "nn/layers/common.h"
#include "nn/layers/fast_paths.h"
#include "nn/layers/linear.h"
#include "ops/guards.h"
#include "tensor/dtype.h"

namespace kiln::nn {

// As Sizes, but a null item stands for the size of the input.
template <size_t N>
struct AdaptiveSizes {
  static constexpr int64_t null = std::numeric_limits<int64_t>::min();
  Sizes<N> sizes;
};

}  // namespace kiln::nn

namespace kiln::args {

template <size_t N>
struct Codec<nn::AdaptiveSizes<N>> {
  static std::string expected() {
    return Codec<Sizes<N>>::expected() + (N == 1 ? "" : ", not all null");
  }
  static std::optional<nn::AdaptiveSizes<N>> read(View value, Objects&) {
    const auto items = value.integers();
    if (!items || (items->size() != 1 && items->size() != N)) return std::nullopt;
    Sizes<N> sizes = each<N>(items->front());
    std::ranges::copy(*items, sizes.begin());
    if (sizes == each<N>(nn::AdaptiveSizes<N>::null)) return std::nullopt;
    return nn::AdaptiveSizes<N>{sizes};
  }
  static Value write(const nn::AdaptiveSizes<N>& item) {
    return Codec<Sizes<N>>::write(item.sizes);
  }
};

}  // namespace kiln::args

namespace kiln::nn {
namespace {

// The sizes of the dimensions that are pooled.
at::IntArrayRef pooled_sizes(const Module& module, const Tensor& x, size_t count) {
  check_spatial(module, x, count);
  const at::IntArrayRef sizes = x.sizes().slice(x.dim() - count);
  if (element_count(sizes) == 0) {
    fail(module.kind().name, " has nothing to pool in ", tensor::shape_text(x.sizes()));
  }
  return sizes;
}

// Refuses planes of these sizes, one for each of x's, if they could not fit in memory.
void check_planes_fit(const Tensor& x, at::IntArrayRef sizes) {
  const double planes = element_count(x.sizes().slice(0, x.dim() - sizes.size()));
  check_result_fits(planes * element_count(sizes), x);
}

// The work of a pool grows with its padded input.
void check_pool_padding(const Module& module, const Tensor& x, at::IntArrayRef pad) {
  at::DimVector sizes(pooled_sizes(module, x, pad.size()));
  for (size_t i = 0; i < pad.size(); ++i) sizes[i] += 2 * pad[i];
  check_planes_fit(x, sizes);
}

template <class Layer>
args::Field window_option() {
  return extent(required("size", &Layer::size, "window size"));
}

template <class Layer>
args::Field window_stride_option() {
  return extent(option("stride", &Layer::stride, "step between windows; size if null"));
}

template <class Layer>
args::Field window_pad_option() {
  return extent(option("pad", &Layer::pad, "padding on each side"), 0);
}

template <class Layer>
args::Field ceiling_option() {
  return option("ceiling", &Layer::ceiling, "round the output size up");
}

template <size_t N>
struct MaxPool {
  Sizes<N> size = each<N>(3);
  std::optional<Sizes<N>> stride;
  Sizes<N> pad = each<N>(0);
  Sizes<N> dilate = each<N>(1);
  bool ceiling = false;

  void finish() { stride = stride.value_or(size); }

  Tensor forward(Module& module, const Tensor& x) const {
    check_pool_padding(module, x, pad);
    if (dilate != each<N>(1) && pad != each<N>(0)) {
      static const ops::Guards guards(text("max_pool", N, "d"),
                                      {"x", "size", "stride", "pad", "dilate"});
      guards.check(x, size, stride.value_or(size), pad, dilate);
    }
    if (N == 2 && pad == each<N>(0) && dilate == each<N>(1) && !ceiling) {
      return quick_max_pool2d(x, size, stride.value_or(size));
    }
    constexpr std::array pools{at::max_pool1d, at::max_pool2d, at::max_pool3d};
    return pools[N - 1](x, size, stride.value_or(size), pad, dilate, ceiling);
  }
};

template <size_t N>
struct AveragePool {
  Sizes<N> size = each<N>(3);
  std::optional<Sizes<N>> stride;
  Sizes<N> pad = each<N>(0);
  bool ceiling = false;
  bool countpad = true;
  std::optional<int64_t> divisor;

  void finish() { stride = stride.value_or(size); }

  Tensor forward(Module& module, const Tensor& x) const {
    check_pool_padding(module, x, pad);
    const Sizes<N> step = stride.value_or(size);
    if constexpr (N == 1) {  // ATen's avg_pool1d has no divisor
      return at::avg_pool2d(x.unsqueeze(-2), {1, size[0]}, {1, step[0]}, {0, pad[0]}, ceiling,
                            countpad, divisor)
          .squeeze(-2);
    } else {
      constexpr auto pool = N == 2 ? at::avg_pool2d : at::avg_pool3d;
      return pool(x, size, step, pad, ceiling, countpad, divisor);
    }
  }
};

template <size_t N>
struct PowerPool {
  double p = 2;
  Sizes<N> size = each<N>(3);
  std::optional<Sizes<N>> stride;
  bool ceiling = false;

  void finish() { stride = stride.value_or(size); }

  Tensor forward(Module& module, const Tensor& x) const {
    const AveragePool<N> average{.size = size, .stride = stride, .ceiling = ceiling};
    const Tensor mean = average.forward(module, x.pow(p));
    // The sign and relu change no value, but give an all-zero window a gradient of zero.
    return (mean.sign() * mean.abs().relu() * element_count(size)).pow(1 / p);
  }
};

template <size_t N, bool maximum>
struct AdaptivePool {
  AdaptiveSizes<N> size{each<N>(3)};

  Tensor forward(Module& module, const Tensor& x) const {
    const at::IntArrayRef given = pooled_sizes(module, x, N);
    Sizes<N> sizes = size.sizes;
    for (size_t i = 0; i < N; ++i)
      sizes[i] = sizes[i] == AdaptiveSizes<N>::null ? given[i] : sizes[i];
    check_planes_fit(x, sizes);
    constexpr std::array maxima{at::adaptive_max_pool1d, at::adaptive_max_pool2d,
                                at::adaptive_max_pool3d};
    return maximum ? std::get<0>(maxima[N - 1](x, sizes)) : adaptive_average(x, sizes);
  }
};

template <size_t N, bool maximum>
Kind adaptive_pool_kind(const std::string& name, const std::string& pytorch) {
  using Layer = AdaptivePool<N, maximum>;
  return declare<Layer>(
             name, pytorch,
             {extent(required("size", &Layer::size, "output size; null keeps the input's"))})
      .functional();
}

template <size_t N>
struct FractionalPool {
  Sizes<N> size = each<N>(2);
  std::optional<Sizes<N>> outsize;
  std::optional<AtomOrList<double>> ratio;

  void finish() {
    if (outsize && ratio) fail("only one of outsize and ratio may be given");
    if (!ratio) return;
    const double first = ratio->items.front();
    if (ratio->spread(N, "ratio") == std::vector(N, first)) ratio->items = {first};
  }

  Tensor forward(Module& module, const Tensor& x) const {
    if (!outsize && !ratio) fail(module.kind().name, " needs outsize or ratio");
    check_floating(module, x);
    const at::IntArrayRef given = pooled_sizes(module, x, N);
    Sizes<N> sizes = outsize.value_or(each<N>(0));
    for (size_t i = 0; i < N; ++i) {
      if (ratio) {
        sizes[i] =
            static_cast<int64_t>(static_cast<double>(given[i]) * ratio->spread(N, "ratio")[i]);
      }
      if (sizes[i] < 1 || sizes[i] + size[i] - 1 > given[i]) {
        fail("an input of ", given[i], " cannot give ", sizes[i], " windows of ", size[i]);
      }
    }
    const int64_t channel = x.dim() - 1 - N;
    const Tensor samples =
        at::rand({channel == 0 ? 1 : x.size(0), x.size(channel), N}, x.options());
    constexpr auto pool = N == 2 ? at::fractional_max_pool2d : at::fractional_max_pool3d;
    return std::get<0>(pool(x, size, sizes, samples));
  }
};

template <size_t N>
void add_pools_of_rank(Kinds& kinds) {
  const std::string rank = text(N, "d");
  using Max = MaxPool<N>;
  kinds.push_back(
      declare<Max>("maxpool" + rank, "torch.nn.MaxPool" + rank,
                   {window_option<Max>(), window_stride_option<Max>(), window_pad_option<Max>(),
                    extent(option("dilate", &Max::dilate, "spacing of window elements")),
                    ceiling_option<Max>()})
          .functional());
  using Average = AveragePool<N>;
  kinds.push_back(
      declare<Average>(
          "avgpool" + rank, "torch.nn.AvgPool" + rank,
          {window_option<Average>(), window_stride_option<Average>(), window_pad_option<Average>(),
           ceiling_option<Average>(),
           option("countpad", &Average::countpad, "count padding as part of a window"),
           extent(option("divisor", &Average::divisor, "divides each sum; the count if null"))})
          .functional());
  kinds.push_back(
      adaptive_pool_kind<N, true>("adaptmax" + rank, "torch.nn.AdaptiveMaxPool" + rank));
  kinds.push_back(
      adaptive_pool_kind<N, false>("adaptavg" + rank, "torch.nn.AdaptiveAvgPool" + rank));
  if constexpr (N <= 2) {
    using Power = PowerPool<N>;
    kinds.push_back(
        declare<Power>(
            "lppool" + rank, "torch.nn.LPPool" + rank,
            {required("p", &Power::p, "exponent of the norm").above(0).below(INFINITY),
             window_option<Power>(), window_stride_option<Power>(), ceiling_option<Power>()})
            .functional());
  }
  if constexpr (N >= 2) {
    using Fractional = FractionalPool<N>;
    kinds.push_back(declare<Fractional>(
                        "fmaxpool" + rank, "torch.nn.FractionalMaxPool" + rank,
                        {window_option<Fractional>(),
                         extent(option("outsize", &Fractional::outsize, "output size")).skippable(),
                         option("ratio", &Fractional::ratio, "or its ratio to the input's")
                             .above(0)
                             .at_most(1)})
                        .functional());
  }
}

}  // namespace

void add_poolings(Kinds& kinds) {
  add_pools_of_rank<1>(kinds);
  add_pools_of_rank<2>(kinds);
  add_pools_of_rank<3>(kinds);
}

}  // namespace kiln::nn
