// Limits on integer arguments, which go by an argument's name and type, whatever the operator.
#include "base/error.h"
#include "k/capi.h"
#include "ops/guards/registry.h"
#include "ops/name_patterns.h"
#include "tensor/convert.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::ops {
namespace {

constexpr int64_t largest_long = std::numeric_limits<int64_t>::max();
// Kernels add and multiply sizes without a check for overflow, some of them in 32 bits.
constexpr int64_t largest_size = int64_t{1} << 40;
// Rounding a larger bound to a float overflows, and a loop over its bits never ends.
constexpr int64_t largest_bound = int64_t{1} << 62;

struct Range {
  std::string_view operators;
  std::string_view arguments;
  int64_t least;
  int64_t most;
};

// The first row that fits holds.
constexpr Range integer_ranges[] = {
    {"slice*", "start end", -largest_long, largest_long},
    {"rand*", "low high from to", -largest_bound, largest_bound},
    {"conv*", "stride", 1, largest_convolution_stride},
    {"as_strided* *empty_strided", "stride", 0, largest_size},
    {"*", "kernel_size stride dilation groups num_groups *scale_factor", 1, largest_window},
    {"*_pad1d *_pad2d *_pad3d", "padding", -largest_window, largest_window},
    {"*", "padding output_padding", 0, largest_window},
    {"*", "pad", -largest_window, largest_window},
    {"*", "chunks sections", 1, most_steps},
    {"*", "reduction interpolation_mode padding_mode mode", 0, 2},
    {"combinations", "r", 0, tensor::max_dimensions},
    {"*polygamma mvlgamma special_multigammaln", "n p", 0, most_steps},
    {"*", "*", -largest_size, largest_size},
};

void check_integer_range(const Schema& schema, const Argument& argument, const Longs& values) {
  const Range& range = *std::ranges::find_if(integer_ranges, [&](const Range& row) {
    return is_among(argument.name, row.arguments) && is_among(schema.name, row.operators);
  });
  for (const int64_t value : values) {
    if (value >= range.least && value <= range.most) continue;
    fail(argument.name, " must be from ", range.least, " to ", range.most, ", got ", value);
  }
  if (!is_among(argument.name, "size sizes shape output_size repeats")) return;
  if (values.size() > tensor::max_dimensions) tensor::check_sizes(values);
  if (extent(values) > static_cast<double>(largest_size)) {
    fail(argument.name, " must make at most ", largest_size, " items");
  }
}

// The type that a number is about to take.
std::optional<at::ScalarType> partner_type(const GuardedCall& call) {
  if (call["dtype"].isInt()) return call["dtype"].toScalarType();
  if (call["self"].isTensor()) return call["self"].toTensor().scalar_type();
  if (call["other"].isTensor()) return call["other"].toTensor().scalar_type();
  return std::nullopt;
}

// A long null or infinity becomes the tensor's own.
void fit_scalar(const GuardedCall& call, c10::IValue& value) {
  const int64_t number = value.toInt();
  if (number != kdb::null_long && std::abs(number) != largest_long) return;
  const auto type = partner_type(call);
  if (type && (at::isFloatingType(*type) || type == at::kShort || type == at::kInt)) {
    value = tensor::cast(at::scalar_tensor(number, at::kLong), *type).item();
  }
}

}  // namespace

void guard_integers(const GuardedCall& call) {
  for (const Argument& argument : call.schema.arguments) {
    if (argument.is_output) continue;
    c10::IValue& value = call.stack[argument.slot];
    if (value.isNone()) continue;
    if (argument.kind == Kind::integer) {
      check_integer_range(call.schema, argument, {value.toInt()});
    } else if (argument.kind == Kind::integers) {
      check_integer_range(call.schema, argument, value.toIntVector());
    } else if (argument.kind == Kind::scalar && value.isInt()) {
      fit_scalar(call, value);
    }
  }
}

}  // namespace kiln::ops
