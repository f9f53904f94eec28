#include "tensor/initializers.h"

#include <cmath>
#include <numbers>

#include "base/error.h"
#include "tensor/dtype.h"

namespace kiln::tensor {
namespace {

struct Nonlinearity {
  std::string_view name;
  double gain = 1;
};

constexpr Nonlinearity nonlinearities[] = {
    {"linear"},          {"conv1d"},
    {"conv2d"},          {"conv3d"},
    {"convtranspose1d"}, {"convtranspose2d"},
    {"convtranspose3d"}, {"sigmoid"},
    {"tanh", 5.0 / 3},   {"relu", std::numbers::sqrt2},
    {"leakyrelu"},
};

// Checks the number of dimensions, and says whether there is anything to fill.
bool can_fill(const Tensor& tensor, int64_t least,
              int64_t most = std::numeric_limits<int64_t>::max()) {
  if (tensor.dim() < least || tensor.dim() > most) {
    const bool too_few = tensor.dim() < least;
    fail("the tensor must have ",
         least == most ? ""
         : too_few     ? "at least "
                       : "at most ",
         too_few ? least : most, " dimensions, got ", shape_text(tensor.sizes()));
  }
  return tensor.numel() > 0;
}

double fan_of(const Tensor& tensor, bool out) {
  return static_cast<double>(tensor.numel()) / static_cast<double>(tensor.size(out ? 1 : 0));
}

void draw_with_deviation(const Tensor& tensor, Draw draw, double deviation) {
  if (draw == Draw::normal) {
    tensor.normal_(0, deviation);
  } else {
    tensor.uniform_(-std::numbers::sqrt3 * deviation, std::numbers::sqrt3 * deviation);
  }
}

}  // namespace

bool is_nonlinearity(std::string_view name) {
  return std::ranges::count(nonlinearities, name, &Nonlinearity::name) > 0;
}

double gain(std::string_view nonlinearity, double slope) {
  if (nonlinearity == "leakyrelu") return std::sqrt(2 / (1 + slope * slope));
  return find_named(nonlinearities, "nonlinearity", nonlinearity).gain;
}

void fill_kaiming(const Tensor& tensor, Draw draw, double gain, bool by_fan_out) {
  if (!can_fill(tensor, 2)) return;
  draw_with_deviation(tensor, draw, gain / std::sqrt(fan_of(tensor, by_fan_out)));
}

void fill_xavier(const Tensor& tensor, Draw draw, double gain) {
  if (!can_fill(tensor, 2)) return;
  draw_with_deviation(tensor, draw,
                      gain * std::sqrt(2 / (fan_of(tensor, false) + fan_of(tensor, true))));
}

void fill_orthogonal(const Tensor& tensor, double gain) {
  if (!can_fill(tensor, 2)) return;
  const Tensor flat = tensor.new_empty({tensor.size(0), tensor.numel() / tensor.size(0)}).normal_();
  const bool wide = flat.size(0) < flat.size(1);
  const Tensor tall = wide ? flat.t() : flat;
  const auto [q, r] =
      at::linalg_qr(at::isReducedFloatingType(tall.scalar_type()) ? tall.to(at::kFloat) : tall);
  // The signs make the choice among orthogonal matrices uniform.
  const Tensor basis = q * r.diagonal().sgn() * gain;
  tensor.copy_((wide ? basis.t() : basis).reshape(tensor.sizes()));
}

void fill_sparsely(const Tensor& tensor, double fraction, double deviation) {
  if (fraction < 0 || fraction > 1) fail("fraction must be from 0 to 1, got ", fraction);
  if (!can_fill(tensor, 2, 2)) return;
  const auto zeros =
      static_cast<int64_t>(std::ceil(fraction * static_cast<double>(tensor.size(0))));
  tensor.normal_(0, deviation);
  for (int64_t column = 0; column < tensor.size(1); ++column) {
    const Tensor rows = at::randperm(tensor.size(0), at::kLong).narrow(0, 0, zeros);
    tensor.select(1, column).index_fill_(0, rows.to(tensor.device()), 0);
  }
}

void fill_identity(const Tensor& tensor) {
  if (can_fill(tensor, 2, 2)) tensor.zero_().diagonal().fill_(1);
}

void fill_dirac(const Tensor& tensor) {
  if (!can_fill(tensor, 3, 5)) return;
  Tensor centre = tensor.zero_();
  while (centre.dim() > 2) centre = centre.select(-1, centre.size(-1) / 2);
  centre.diagonal().fill_(1);
}

}  // namespace kiln::tensor
