#include "tensor/dtype.h"

#include <cmath>

#include "base/error.h"
#include "k/capi.h"

namespace kiln::tensor {
namespace {

// Where two dtypes share a q type, the one that holds it exactly comes first.
constexpr Dtype dtype_table[] = {
    {"float", at::kFloat, kdb::type::real, 'e'},
    {"double", at::kDouble, kdb::type::float64, 'f'},
    {"half", at::kHalf, kdb::type::real, 'e'},
    {"bool", at::kBool, kdb::type::boolean, 'b'},
    {"byte", at::kByte, kdb::type::byte, 'x'},
    {"char", at::kChar, kdb::type::character, 'c'},
    {"long", at::kLong, kdb::type::int64, 'j'},
    {"int", at::kInt, kdb::type::int32, 'i'},
    {"short", at::kShort, kdb::type::int16, 'h'},
    {"chalf", at::kComplexHalf, kdb::type::real, 'e'},
    {"cfloat", at::kComplexFloat, kdb::type::real, 'e'},
    {"cdouble", at::kComplexDouble, kdb::type::float64, 'f'},
    {"bfloat16", at::kBFloat16, kdb::type::real, 'e'},
};

// q's infinity in an integer type, or 0 if it has none. Null is one below minus infinity.
int64_t integer_infinity(at::ScalarType type) {
  if (type == at::kShort) return std::numeric_limits<int16_t>::max();
  if (type == at::kInt) return std::numeric_limits<int32_t>::max();
  return type == at::kLong ? std::numeric_limits<int64_t>::max() : 0;
}

bool has_nulls(at::ScalarType type) {
  return at::isFloatingType(type) || at::isComplexType(type) || integer_infinity(type) != 0;
}

}  // namespace

std::span<const Dtype> dtypes() { return dtype_table; }

const Dtype& dtype_of(at::ScalarType type) {
  const auto* found = std::ranges::find(dtype_table, type, &Dtype::type);
  if (found == std::end(dtype_table)) fail("q has no type for PyTorch's ", type);
  return *found;
}

std::optional<at::ScalarType> dtype_named(std::string_view name) {
  for (const Dtype& dtype : dtype_table) {
    if (dtype.name == name) return dtype.type;
  }
  return std::nullopt;
}

std::optional<at::ScalarType> dtype_for(int q_type) {
  for (const Dtype& dtype : dtype_table) {
    if (dtype.q_type == q_type) return dtype.type;
  }
  return std::nullopt;
}

Tensor cast(const Tensor& source, at::ScalarType type) {
  const at::ScalarType from = source.scalar_type();
  if (from == type) return source;
  const int64_t from_infinity = integer_infinity(from);
  const int64_t to_infinity = integer_infinity(type);
  if (!has_nulls(from) || !has_nulls(type) || (from_infinity == 0 && to_infinity == 0) ||
      source.numel() == 0) {
    return source.to(type);
  }
  if (source.is_sparse()) {
    const Tensor merged = source.coalesce();
    return at::_sparse_coo_tensor_unsafe(merged.indices(), cast(merged.values(), type),
                                         merged.sizes(), merged.options().dtype(type), true);
  }

  // Values at or past the nearer of the two infinities are infinite.
  Tensor values = source.is_complex() ? at::real(source) : source;
  if (at::isReducedFloatingType(values.scalar_type())) values = values.to(at::kFloat);
  const int64_t edge = from_infinity && to_infinity ? std::min(from_infinity, to_infinity)
                                                    : std::max(from_infinity, to_infinity);
  const auto [lowest, highest] = at::aminmax(values);
  if ((lowest > -edge).item<bool>() && (highest < edge).item<bool>()) return values.to(type);

  const Tensor null = from_infinity ? values == -from_infinity - 1 : values.isnan();
  const Tensor high = values >= edge;
  const Tensor low = values <= -edge;
  Tensor result = values.masked_fill(null | high | low, 0).to(type);
  if (to_infinity == 0) {
    return result.masked_fill_(high, HUGE_VAL).masked_fill_(low, -HUGE_VAL).masked_fill_(null, NAN);
  }
  result.masked_fill_(high, to_infinity).masked_fill_(low, -to_infinity);
  return result.masked_fill_(null, -to_infinity - 1);
}

std::string shape_text(at::IntArrayRef sizes) { return sizes_text(sizes); }

}  // namespace kiln::tensor
