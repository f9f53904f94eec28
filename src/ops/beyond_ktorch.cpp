// Rows of the op table for PyTorch functions that ktorch lacks, such as `gather` and `quantile`.
// They are in `.kiln`, and not in `fns`.
#include "base/error.h"
#include "ops/limits.h"
#include "ops/op.h"
#include "tensor/dtype.h"
#include "tensor/linked.h"

namespace kiln::ops {
namespace {

bool holds_integers(const Tensor& x) { return at::isIntegralType(x.scalar_type(), true); }
const char* dtype_name(const Tensor& x) { return tensor::dtype_of(x.scalar_type()).name; }

// Integers become doubles, with their nulls.
Tensor as_floating_point(const Tensor& x) {
  return holds_integers(x) ? tensor::cast(x, at::kDouble) : x;
}

void check_is_boolean(const Tensor& x, const char* name) {
  if (x.scalar_type() != at::kBool) fail(name, " must be booleans, got ", dtype_name(x), " values");
}

// Whether a change of type loses no more than a floating-point number's last digits.
bool survives_cast(const Tensor& values, at::ScalarType type) {
  if (values.scalar_type() == type || at::isComplexType(type)) return true;
  if (values.is_complex()) return false;
  if (at::isFloatingType(type)) return true;
  const Tensor back = tensor::cast(tensor::cast(values, type), values.scalar_type());
  return ((back == values) | (back.isnan() & values.isnan())).all().item<bool>();
}

Tensor cast_losslessly(const Tensor& x, const Tensor& values, const char* name) {
  if (!survives_cast(values, x.scalar_type())) {
    fail(name, " must fit the ", dtype_name(x), " values of x, got ", dtype_name(values),
         " values that do not");
  }
  return tensor::cast(values, x.scalar_type());
}

Tensor promoting_where(const Tensor& condition, const Tensor& x, const Tensor& y) {
  check_is_boolean(condition, "condition");
  // An atom takes its partner's type, unless it is too large for that.
  at::ScalarType type = at::result_type(x, y);
  if (!survives_cast(x, type) || !survives_cast(y, type)) {
    type = at::promote_types(x.scalar_type(), y.scalar_type());
  }
  const Tensor first = tensor::cast(x, type);
  const Longs size = at::infer_size(condition.sizes(), at::infer_size(x.sizes(), y.sizes()));
  check_result_fits(extent(size), first);
  return at::where(condition, first, tensor::cast(y, type));
}

void convert_fill_value(Stack& stack) {
  const Tensor& x = stack[0].toTensor();
  const Tensor& mask = stack[1].toTensor();
  const Tensor& value = stack[2].toTensor();
  check_is_boolean(mask, "mask");
  if (value.dim() > 0) fail("value must be an atom, got ", tensor::shape_text(value.sizes()));
  check_result_fits(extent(at::infer_size(x.sizes(), mask.sizes())), x);
  stack[2] = cast_losslessly(x, value, "value");
}

void convert_scattered_values(Stack& stack) {
  const Tensor values = cast_losslessly(stack[0].toTensor(), stack[3].toTensor(), "values");
  stack[3] = values.dim() == 0 ? values.expand(stack[2].toTensor().sizes()) : values;
}

Tensor quantiles_of(const Tensor& x, const Tensor& q, std::optional<int64_t> dim, bool keepdim,
                    const std::string& interpolation) {
  const Tensor values = as_floating_point(x);
  if (q.is_complex() || !((q >= 0) & (q <= 1)).all().item<bool>()) fail("q must be from 0 to 1");
  const double slices = dim && x.dim() > 0 ? extent(x.sizes()) / extent(x.size(*dim)) : 1;
  // The ranks, and the values on both sides of them, are each as large as the result.
  check_result_fits(8 * slices * extent(q.sizes()), values);
  return at::quantile(values, q.to(values.scalar_type()), dim, keepdim, interpolation);
}

Tensor covariance_of(const Tensor& x, int64_t correction, const std::optional<Tensor>& weights) {
  const Tensor values = as_floating_point(x);
  if (correction < 0) fail("correction must be at least 0, got ", correction);
  if (x.dim() == 2) check_result_fits(extent({x.size(0), x.size(0)}), values);
  if (!weights) return at::cov(values, correction);
  if (weights->is_complex()) fail("weights must be real, got complex values");
  return at::cov(values, correction, {},
                 tensor::cast(*weights, c10::toRealValueType(values.scalar_type())));
}

Tensor differences_of(const Tensor& x, int64_t n, int64_t dim) {
  constexpr int64_t most_passes = 1000;
  if (n < 0 || n > most_passes) fail("n must be from 0 to ", most_passes, ", got ", n);
  Tensor result = at::diff(x, n, dim);
  if (!holds_integers(x)) return result;
  const Tensor nulls = as_floating_point(x).isnan();
  if (!nulls.any().item<bool>()) return result;
  // A difference from a null is null, as in q.
  const Tensor spread = at::diff(at::where(nulls, NAN, 0.0), n, dim);
  return at::where(spread.isnan(), tensor::cast(spread, x.scalar_type()), result);
}

// ATen would hand these back unchanged.
void refuse_integer_nulls(Stack& stack) {
  const Tensor& x = stack[0].toTensor();
  if (holds_integers(x) && !as_floating_point(x).isfinite().all().item<bool>()) {
    fail("x must be reals or floats, got ", dtype_name(x),
         " values with nulls or infinities: use maskedfill for those");
  }
}

Tensor search_sorted(const Tensor& sorted, const Tensor& x, bool right) {
  if (sorted.dim() == 0) fail("sorted must be a list, got an atom");
  if (sorted.is_complex() || x.is_complex()) fail("complex values have no order");
  const at::ScalarType type = holds_integers(sorted) != holds_integers(x) ? at::kDouble
                              : holds_integers(x)
                                  ? at::promote_types(sorted.scalar_type(), x.scalar_type())
                                  : at::result_type(sorted, x);
  const Tensor bounds = tensor::cast(sorted, type).contiguous();
  if ((bounds.slice(-1, 1) < bounds.slice(-1, 0, -1)).any().item<bool>() ||
      bounds.isnan().any().item<bool>()) {
    fail("sorted must ascend along its last dimension, without nulls");
  }
  check_result_fits(extent(x.sizes()), at::empty({0}, x.options().dtype(at::kLong)));
  return at::searchsorted(bounds, tensor::cast(x, type).contiguous(), false, right);
}

// The size of the scores. The fused kernels take these agreements for granted.
Longs attention_score_size(const Tensor& query, const Tensor& key, const Tensor& value) {
  Longs size;
  for (const Tensor* part : {&query, &key, &value}) {
    if (!part->is_floating_point() || part->scalar_type() != query.scalar_type()) {
      fail("query, key and value must have one floating-point type, got ", dtype_name(query), ", ",
           dtype_name(key), " and ", dtype_name(value));
    }
    if (part->dim() < 2 || part->numel() == 0 || part->is_sparse()) {
      fail("query, key and value must be dense, and end with length x features, got ",
           tensor::shape_text(part->sizes()));
    }
    size = at::infer_size(size, part->sizes().slice(0, part->dim() - 2));
  }
  if (key.size(-1) != query.size(-1) || key.size(-2) != value.size(-2)) {
    fail("key must have the query's ", counted(query.size(-1), "feature"),
         " and the value's length of ", value.size(-2), ", got ", tensor::shape_text(key.sizes()));
  }
  check_result_fits(extent(size) * extent({query.size(-2), value.size(-1)}), query);
  size.insert(size.end(), {query.size(-2), key.size(-2)});
  // A long sequence may never have all its scores in memory, but that is ATen's choice.
  check_result_fits(3 * extent(size), query);
  return size;
}

Tensor dot_product_attention(const Tensor& query, const Tensor& key, const Tensor& value,
                             std::optional<Tensor> mask, double dropout, bool causal,
                             std::optional<double> scale) {
  const Longs scores = attention_score_size(query, key, value);
  if (dropout < 0 || dropout > 1) fail("dropout must be from 0 to 1, got ", dropout);
  if (mask) {
    if (causal) fail("give a mask or causal, not both");
    if (!mask->is_floating_point()) check_is_boolean(*mask, "a mask that is not reals or floats");
    if (mask->is_sparse() || !at::is_expandable_to(mask->sizes(), scores)) {
      fail("mask must be dense, and expand to ", tensor::shape_text(scores), ", got ",
           tensor::shape_text(mask->sizes()));
    }
    if (mask->is_floating_point()) mask = mask->to(query.scalar_type());
    mask = at::atleast_2d(tensor::unlinked(*mask));
  }
  // The fused kernel scales after it has hidden the future, which only a positive factor survives.
  if (scale && *scale <= 0) {
    return at::scaled_dot_product_attention(query * *scale, key, value, mask, dropout, causal, 1);
  }
  return at::scaled_dot_product_attention(query, key, value, mask, dropout, causal, scale);
}

Op with_in_place_form(Op op, std::string overload) {
  op.forms.front().in_place = std::move(overload);
  return op;
}

}  // namespace

const Ops& ops_beyond_ktorch() {
  static const Ops table = {
      with_in_place_form(simple("sub", "sub.Tensor", "x y alpha"), "sub_.Tensor"),
      with_in_place_form(simple("silu", "silu", "x"), "silu_"),
      with_in_place_form(simple("gelu", "gelu", "x approximate"), "gelu_"),
      with_in_place_form(simple("nantonum", "nan_to_num", "x nan posinf neginf"), "nan_to_num_")
          .prepared_by(refuse_integer_nulls),
      {"Where", "torch.where", {{Kernel(promoting_where), "condition x y"}}},
      with_in_place_form(simple("maskedfill", "masked_fill.Tensor", "x mask value"),
                         "masked_fill_.Tensor")
          .prepared_by(convert_fill_value),
      simple("gather", "gather", "x dim index"),
      with_in_place_form(simple("scatter", "scatter.src", "x dim index values"), "scatter_.src")
          .prepared_by(convert_scattered_values),
      simple("cummax", "cummax", "x dim=-1"),
      simple("cummin", "cummin", "x dim=-1"),
      {"diff", "torch.diff", {{Kernel(differences_of), "x n=1 dim=-1"}}},
      {"quantile",
       "torch.quantile",
       {{Kernel(quantiles_of), "x q dim=none keepdim=false interpolation=linear"}}},
      {"Cov",
       "torch.cov, with a variable in each row; weights are its aweights",
       {{Kernel(covariance_of), "x correction=1 weights=none"}},
       Output::no},
      {"searchsorted", "torch.searchsorted", {{Kernel(search_sorted), "sorted x right=false"}}},
      {"sdpa",
       "torch.nn.functional.scaled_dot_product_attention",
       {{Kernel(dot_product_attention),
         "query key value mask=none dropout=0 causal=false scale=none"}},
       Output::no},
  };
  return table;
}

}  // namespace kiln::ops
