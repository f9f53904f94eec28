// ONNX's Pad and Resize. Both work on one axis at a time, by picking positions along it.
#include "nn/imported/onnx/operators.h"
#include "nn/layers/common.h"

namespace kiln::nn::imported {
namespace {

// The axes that are listed, or else all of them.
Longs chosen_axes(Longs axes, const Tensor& x) {
  if (axes.empty()) {
    axes.resize(x.dim());
    std::iota(axes.begin(), axes.end(), 0);
  }
  for (int64_t& axis : axes) axis = axis_among(axis, x.dim());
  return axes;
}

void check_new_length(const Tensor& x, int64_t axis, double length) {
  if (x.size(axis) == 0) fail("axis ", axis, " is empty");
  if (std::isnan(length) || length < 0 || length > max_extent)
    fail("a new length must be from 0 to ", max_extent);
  check_result_fits(element_count(x.sizes()) / static_cast<double>(x.size(axis)) * length, x);
}

// A negative pad cuts, and may cut into the padding at the other end.
Tensor padded_with(const Tensor& x, const Longs& amounts, const at::Scalar& value) {
  Longs sizes = x.sizes().vec(), growth = amounts, cuts = amounts;
  for (size_t i = 0; i < amounts.size(); ++i) {
    (amounts[i] < 0 ? growth : cuts)[i] = 0;
    sizes[x.dim() - 1 - i / 2] += growth[i];
  }
  check_result_fits(element_count(sizes), x);
  const Tensor grown = at::constant_pad_nd(x, growth, value);
  return growth == amounts ? grown : at::constant_pad_nd(grown, cuts);
}

Tensor padded_from_itself(const Tensor& whole, int64_t axis, int64_t before, int64_t after,
                          const std::string& mode) {
  if (before == 0 && after == 0) return whole;
  const int64_t cut = std::max<int64_t>(-before, 0);
  const Tensor x = whole.narrow(axis, cut, whole.size(axis) - cut + std::min<int64_t>(after, 0));
  const int64_t size = x.size(axis), length = whole.size(axis) + before + after;
  check_new_length(x, axis, static_cast<double>(length));
  const int64_t period = mode == "wrap" ? size : std::max<int64_t>(2 * (size - 1), 1);
  Longs positions(length);
  for (int64_t i = 0; i < length; ++i) {
    const int64_t at = i - before - cut, phase = (at % period + period) % period;
    positions[i] = mode == "edge" ? std::clamp<int64_t>(at, 0, size - 1)
                   : phase < size ? phase
                                  : period - phase;
  }
  return x.index_select(axis, long_tensor(positions, x.device()));
}

Kernel pad(OnnxNode& node) {
  return [mode = node.choice("mode", {"constant", "edge", "reflect", "wrap"})](const Frame& in) {
    Tensor x = in[0];
    const Longs pads = in.integers(1), axes = chosen_axes(axes_of(in, 3, {}), x);
    if (pads.size() != 2 * axes.size()) fail("there must be two pads for each axis");
    Longs amounts(2 * x.dim());  // as ATen takes them, with the last axis first
    for (size_t i = 0; i < pads.size(); ++i) {
      if (pads[i] < -max_extent || pads[i] > max_extent)
        fail("a pad is past the limit of ", max_extent);
      amounts[2 * (x.dim() - 1 - axes[i % axes.size()]) + i / axes.size()] = pads[i];
    }
    if (mode == "constant") {
      return padded_with(x, amounts, in.has(2) && in[2].numel() > 0 ? in.scalar(2) : 0);
    }
    for (int64_t i = 0; i < x.dim(); ++i) {
      x = padded_from_itself(x, x.dim() - 1 - i, amounts[2 * i], amounts[2 * i + 1], mode);
    }
    return x;
  };
}

class Resize {
 public:
  explicit Resize(OnnxNode& node)
      : is_linear_(node.choice("mode", {"nearest", "linear"}) == "linear"),
        alignment_(node.choice("coordinate_transformation_mode",
                               {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
                                "align_corners", "asymmetric"})),
        rounding_(node.choice("nearest_mode",
                              {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"})),
        axes_(node.integers("axes")) {
    if (node.opset() < 11) fail("before opset 11");
    node.only("antialias", 0);
    node.only("exclude_outside", 0);
    node.choice("keep_aspect_ratio_policy", {"stretch"});
    node.ignore("cubic_coeff_a");
    node.ignore("extrapolation_value");
  }

  Tensor operator()(const Frame& in) const {
    Tensor x = in[0];
    const Longs axes = chosen_axes(axes_, x);
    const bool has_sizes = in.has(3) && in[3].numel() > 0;
    const std::vector<double> given = in.numbers(has_sizes ? 3 : 2);
    if (given.size() != axes.size()) fail("there must be a scale or a size for each axis");
    if (is_linear_ && !x.is_floating_point()) fail("only floats can be interpolated");
    for (size_t i = 0; i < axes.size(); ++i) {
      const auto size = static_cast<double>(x.size(axes[i]));
      const double length = has_sizes ? given[i] : given[i] * size;
      if (length != size) x = resized(x, axes[i], length, has_sizes ? length / size : given[i]);
    }
    return x;
  }

 private:
  // Where position i of the result lies in the input. A scale can make `length` a fraction.
  double source_of(double i, double size, double length, double scale) const {
    if (alignment_ == "asymmetric") return i / scale;
    if (alignment_ == "align_corners")
      return length < 2 ? 0 : i * (size - 1) / (std::floor(length) - 1);
    if (alignment_ == "pytorch_half_pixel" && length < 2) return 0;
    const bool is_centred = alignment_ == "half_pixel_symmetric";
    return (is_centred ? size / 2 * (1 - std::floor(length) / length) : 0) + (i + 0.5) / scale -
           0.5;
  }

  double nearest_to(double source) const {
    if (rounding_ == "round_prefer_floor") return std::ceil(source - 0.5);
    if (rounding_ == "round_prefer_ceil") return std::floor(source + 0.5);
    return rounding_ == "floor" ? std::floor(source) : std::ceil(source);
  }

  Tensor resized(const Tensor& x, int64_t axis, double length, double scale) const {
    check_new_length(x, axis, length);
    const auto size = static_cast<double>(x.size(axis));
    const auto count = static_cast<int64_t>(length);
    Longs lower(count), upper(count);
    std::vector<double> shares(count);
    for (int64_t i = 0; i < count; ++i) {
      // Dividing by a rounded scale can land just beside a whole or a half, and pick wrongly.
      constexpr double grain = 0x1p30;
      const double exact = source_of(static_cast<double>(i), size, length, scale);
      const double source = std::clamp(std::round(exact * grain) / grain, 0.0, size - 1);
      lower[i] = static_cast<int64_t>(is_linear_ ? source : nearest_to(source));
      upper[i] = static_cast<int64_t>(std::ceil(source));
      shares[i] = source - std::floor(source);
    }
    Tensor low = x.index_select(axis, long_tensor(lower, x.device()));
    if (!is_linear_) return low;
    const Tensor high = x.index_select(axis, long_tensor(upper, x.device()));
    Longs sizes(x.dim() - axis, 1);
    sizes[0] = count;
    return low +
           (high - low) * at::tensor(at::ArrayRef(shares), at::kDouble).view(sizes).to(x.options());
  }

  bool is_linear_;
  std::string alignment_, rounding_;
  Longs axes_;
};

}  // namespace

OnnxOperators onnx_resampling() {
  return {
      {"Pad", {2, 4}, pad},
      {"Resize", {1, 4}, [](OnnxNode& node) -> Kernel { return Resize(node); }},
  };
}

}  // namespace kiln::nn::imported
