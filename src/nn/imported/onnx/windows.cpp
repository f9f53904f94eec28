// ONNX's convolutions and pools.
#include "nn/imported/onnx/operators.h"
#include "nn/layers/common.h"
#include "ops/convolution_layout.h"
#include "ops/guards.h"

namespace kiln::nn::imported {
namespace {

Longs bounded_integers(OnnxNode& node, const char* name, int64_t least, int64_t most = max_extent) {
  Longs values = node.integers(name);
  for (const int64_t value : values) {
    if (value < least || value > most) fail("with ", name, " of ", value);
  }
  return values;
}

// A window's attributes, with one item for each dimension after the batch and the channels.
struct Window {
  explicit Window(OnnxNode& node)
      : sizes(bounded_integers(node, "kernel_shape", 1)),
        strides(bounded_integers(node, "strides", 1, ops::largest_convolution_stride)),
        dilations(bounded_integers(node, "dilations", 1)),
        before(bounded_integers(node, "pads", 0)),
        rule(node.choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"})) {
    if (sizes.size() > 3) fail("in ", sizes.size(), " dimensions");
    after.assign(before.begin() + std::ssize(before) / 2, before.end());
    before.resize(before.size() / 2);
  }

  size_t rank() const { return sizes.size(); }
  int64_t span(size_t i) const { return (sizes[i] - 1) * dilations[i] + 1; }
  bool keeps_size() const { return rule.starts_with("SAME"); }

  // Fills in the defaults, now that the input is known.
  void settle(const Tensor& x) {
    if (rank() < 1 || rank() > 3 || x.sizes().size() != rank() + 2) {
      fail("the input must have a batch, channels and the window's dimensions, of which at most 3");
    }
    for (auto [list, usual] :
         {std::pair{&strides, 1}, {&dilations, 1}, {&before, 0}, {&after, 0}}) {
      if (list->empty()) list->assign(rank(), usual);
      if (list->size() != rank()) fail("strides, dilations and pads must fit the window");
    }
  }

  void share_padding(size_t i, int64_t total) {
    const int64_t half = total >> 1;  // rounds down, even if the total is negative
    before[i] = rule == "SAME_UPPER" ? half : total - half;
    after[i] = total - before[i];
  }

  void pad_to_keep_size(const Tensor& x) {
    for (size_t i = 0; keeps_size() && i < rank(); ++i) {
      const int64_t length = x.sizes()[i + 2], steps = (length + strides[i] - 1) / strides[i];
      share_padding(i, std::max<int64_t>((steps - 1) * strides[i] + span(i) - length, 0));
    }
  }

  Tensor padded_input(const Tensor& x, double value) const {
    Longs amounts;
    for (size_t i = rank(); i-- > 0;) amounts.insert(amounts.end(), {before[i], after[i]});
    return padded(x, amounts, "constant", value);
  }

  void check_output_fits(const Tensor& x, int64_t channels) const {
    double items = element_count({x.size(0), channels});
    for (size_t i = 0; i < rank(); ++i) {
      items *= 1 + static_cast<double>(x.sizes()[i + 2] + before[i] + after[i]) / strides[i];
    }
    check_result_fits(items, x);
  }

  Longs sizes, strides, dilations, before, after;
  std::string rule;
};

int64_t groups_of(OnnxNode& node) {
  const int64_t groups = node.integer("group", 1);
  if (groups < 1 || groups > max_extent) fail("with group ", groups);
  return groups;
}

Window for_weight(Window window, const Tensor& x, const Tensor& weight) {
  if (weight.dim() < 3 || weight.numel() == 0)
    fail("the weight has too few dimensions, or is empty");
  const Longs sizes = weight.sizes().slice(2).vec();
  if (!window.sizes.empty() && window.sizes != sizes)
    fail("kernel_shape is not that of the weight");
  window.sizes = sizes;
  window.settle(x);
  return window;
}

Kernel convolution(OnnxNode& node) {
  return [given = Window(node), groups = groups_of(node)](const Frame& in) {
    Tensor x = in[0], weight = in[1];
    const Tensor bias = in.optional(2);
    Window window = for_weight(given, x, weight);
    window.pad_to_keep_size(x);
    window.check_output_fits(x, weight.size(0));
    Longs padding = window.before;
    if (window.before != window.after) {
      x = window.padded_input(x, 0);
      padding.assign(window.rank(), 0);
    }
    const Longs &strides = window.strides, &dilations = window.dilations;
    ops::avoid_faulty_convolution(x, weight, strides, groups);
    if (window.rank() == 1) return at::conv1d(x, weight, bias, strides, padding, dilations, groups);
    if (window.rank() == 2) return at::conv2d(x, weight, bias, strides, padding, dilations, groups);
    return at::conv3d(x, weight, bias, strides, padding, dilations, groups);
  };
}

// The whole result is computed, and the pads are then cut from it.
Kernel transposed_convolution(OnnxNode& node) {
  const Longs extra = bounded_integers(node, "output_padding", 0);
  const Longs wanted = bounded_integers(node, "output_shape", 1);
  return [=, given = Window(node), groups = groups_of(node)](const Frame& in) {
    Tensor x = in[0], weight = in[1];
    Window window = for_weight(given, x, weight);
    const Longs none(window.rank(), 0);
    if (extra.size() % window.rank() != 0 || wanted.size() % window.rank() != 0) {
      fail("output_padding and output_shape must fit the window");
    }
    double items = element_count({x.size(0), weight.size(1), groups});
    for (size_t i = 0; i < window.rank(); ++i) {
      const int64_t length = x.sizes()[i + 2], added = extra.empty() ? 0 : extra[i];
      const int64_t whole = (length - 1) * window.strides[i] + window.span(i) + added;
      if (!wanted.empty() || window.keeps_size()) {
        window.share_padding(i, whole - (wanted.empty() ? length * window.strides[i] : wanted[i]));
      }
      window.before[i] = -window.before[i];
      window.after[i] = added - window.after[i];
      items *= static_cast<double>(whole);
    }
    check_result_fits(items, x);
    ops::avoid_faulty_convolution(x, weight, window.strides, groups);
    Tensor y = window.padded_input(
        at::convolution(x, weight, {}, window.strides, none, window.dilations, true, none, groups),
        0);
    if (!in.has(2)) return y;
    Longs sizes(window.rank() + 1, 1);
    sizes[0] = y.size(1);
    return y + in[2].reshape(sizes);
  };
}

// ATen's pools take only equal pads of at most half the window.
bool aten_can_pad(const Window& window) {
  const auto fits = [](int64_t pad, int64_t size) { return pad <= size / 2; };
  return window.before == window.after && std::ranges::equal(window.before, window.sizes, fits);
}

// Pads the end further for ceil_mode, unless the last window would then hold only padding.
Window rounded_up(Window window, const Tensor& x) {
  for (size_t i = 0; i < window.rank(); ++i) {
    const int64_t reach = x.sizes()[i + 2] + window.before[i], stride = window.strides[i];
    const int64_t room = reach + window.after[i] - window.span(i);
    if (room > 0 && room % stride != 0 && (room / stride + 1) * stride < reach) {
      window.after[i] += stride - room % stride;
    }
  }
  return window;
}

Window for_pool(Window window, const Tensor& x) {
  window.settle(x);
  window.pad_to_keep_size(x);
  window.check_output_fits(x, x.size(1));
  return window;
}

Tensor pooled_maximum(const Tensor& x, const Window& window, const Longs& pads, bool rounds_up) {
  static const std::array guards{ops::Guards("max_pool1d"), ops::Guards("max_pool2d"),
                                 ops::Guards("max_pool3d")};
  guards.at(window.rank() - 1).check(x, window.sizes, window.strides, pads, window.dilations);
  const auto pool = window.rank() == 1   ? at::max_pool1d
                    : window.rank() == 2 ? at::max_pool2d
                                         : at::max_pool3d;
  return pool(x, window.sizes, window.strides, pads, window.dilations, rounds_up);
}

Kernel max_pool(OnnxNode& node) {
  node.ignore("storage_order");
  const Window given(node);
  return [=, rounds_up = node.flag("ceil_mode") && given.rule == "NOTSET"](const Frame& in) {
    const Tensor x = in[0].is_floating_point() ? in[0] : in[0].to(at::kDouble);
    const Window window = for_pool(given, x);
    const Tensor y =
        aten_can_pad(window)
            ? pooled_maximum(x, window, window.before, rounds_up)
            : pooled_maximum(
                  (rounds_up ? rounded_up(window, x) : window).padded_input(x, -HUGE_VAL), window,
                  Longs(window.rank(), 0), false);
    return as_type(y, in[0].scalar_type());
  };
}

Tensor pooled_mean(const Tensor& x, const Window& window, const Longs& pads, bool rounds_up,
                   bool counts_pads) {
  const Longs &sizes = window.sizes, &strides = window.strides;
  if (window.rank() == 1) return at::avg_pool1d(x, sizes, strides, pads, rounds_up, counts_pads);
  if (window.rank() == 2) return at::avg_pool2d(x, sizes, strides, pads, rounds_up, counts_pads);
  return at::avg_pool3d(x, sizes, strides, pads, rounds_up, counts_pads);
}

Kernel average_pool(OnnxNode& node) {
  const Window given(node);
  if (std::ranges::any_of(given.dilations, [](int64_t each) { return each != 1; }))
    fail("with dilations");
  const bool rounds_up = node.flag("ceil_mode") && given.rule == "NOTSET";
  return [=, counts_pads = node.flag("count_include_pad")](const Frame& in) {
    const Tensor x = in[0];
    const Window window = for_pool(given, x);
    if (aten_can_pad(window)) return pooled_mean(x, window, window.before, rounds_up, counts_pads);
    // Pooling a tensor of ones gives the fraction of each window that counts towards its average.
    Window rest = rounds_up ? rounded_up(window, x) : window;
    const Longs none(window.rank(), 0);
    const Tensor means = pooled_mean(rest.padded_input(x, 0), window, none, false, true);
    const Tensor ones = at::ones(x.sizes().slice(2), x.options()).unsqueeze(0).unsqueeze(0);
    const Tensor counted = window.padded_input(ones, counts_pads ? 1 : 0);
    rest.before = none;
    for (size_t i = 0; i < window.rank(); ++i) rest.after[i] -= window.after[i];
    return means / pooled_mean(rest.padded_input(counted, 0), window, none, false, true);
  };
}

Longs spatial_axes(const Tensor& x) {
  if (x.dim() < 3) fail("the input must have a batch, channels and at least one more dimension");
  Longs axes(x.dim() - 2);
  std::iota(axes.begin(), axes.end(), 2);
  return axes;
}

}  // namespace

OnnxOperators onnx_windows() {
  return {
      {"AveragePool", {}, average_pool},
      {"Conv", {2, 3}, convolution},
      {"ConvTranspose", {2, 3}, transposed_convolution},
      {"GlobalAveragePool", [](const Tensor& x) { return x.mean(spatial_axes(x), true); }},
      {"GlobalMaxPool", [](const Tensor& x) { return x.amax(spatial_axes(x), true); }},
      {"MaxPool", {}, max_pool},
  };
}

}  // namespace kiln::nn::imported
