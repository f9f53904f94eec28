// What particular operators mishandle.
#include "ops/aten/hazards.h"

#include "base/error.h"
#include "ops/aten/refusals.h"
#include "ops/convolution_layout.h"
#include "ops/guards.h"
#include "ops/op.h"
#include "tensor/convert.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::ops::aten {
namespace {

// Loops and lists that grow with a number, and not with the data.
constexpr int64_t most_steps = 1 << 20;

// The op table's guards expect a stack in the schema's order, as this one is.
void guard_as(const char* function, Stack& stack) {
  find_named(all_ops(), "function", function).guard(stack);
}

bool all_true(const Tensor& conditions) { return conditions.all().item<bool>(); }

void check_within(const Given& given, const char* name, double least, double most) {
  const Tensor values = given.tensor(name);
  if (!values.defined()) return;
  const Tensor wide = values.detach().to(at::kDouble);
  if (all_true((wide >= least) & (wide <= most))) return;
  fail(name, " must hold numbers from ", static_cast<int64_t>(least), " to ",
       static_cast<int64_t>(most));
}

void guard_lapack(const Given& given) {
  for (const Argument& argument : given.signature.arguments) {
    if (given[argument.name].isTensor()) check_finite(given.tensor(argument.name), argument.name);
  }
}

// Only one triangle is read, so the other may hold anything.
void guard_hermitian(const Given& given) {
  const Tensor x = given.stack[0].toTensor();
  const bool upper = is_among(given["UPLO"].toStringRef(), "U u");
  if (x.dim() > 1) check_finite(upper ? x.triu() : x.tril(), "self");
}

// These orders take singular values, of a matrix.
void guard_matrix_norm(const Given& given) {
  const c10::IValue& order = given["ord"];
  const c10::IValue& dims = given["dim"];
  if (order.isNone()) return;
  const bool is_singular =
      order.isString() ? order.toStringRef() == "nuc" : std::abs(order.toScalar().toDouble()) == 2;
  const auto rank = dims.isNone() ? given.tensor("self").dim() : std::ssize(dims.toListRef());
  if (is_singular && rank == 2) guard_lapack(given);
}

// Pivots are used as indices.
void guard_pivots(const Given& given) {
  const bool is_legacy = given["LU_data"].isTensor();
  const Tensor factors = given.tensor(is_legacy ? "LU_data" : "LU");
  const char* name = is_legacy ? "LU_pivots" : "pivots";
  if (factors.dim() < 2) return;
  Longs sizes(factors.sizes().begin(), factors.sizes().end() - 1);
  sizes.back() = std::min(factors.size(-2), factors.size(-1));
  if (given.tensor(name).sizes() != at::IntArrayRef(sizes)) {
    fail(name, " must have the size ", tensor::shape_text(sizes));
  }
  check_within(given, name, 1, static_cast<double>(factors.size(-2)));
}

// A negative pivot stands for a block of two rows, and so comes twice.
void guard_block_pivots(const Given& given) {
  const Tensor pivots = given.tensor("pivots");
  if (pivots.dim() == 0) return;
  const auto rows = static_cast<double>(pivots.size(-1));
  check_within(given, "pivots", -rows, rows);
  const Tensor is_open = (pivots < 0).cumsum(-1) % 2 == 1;
  if (!all_true(pivots != 0) || !all_true(~(is_open & (pivots > 0))) ||
      !all_true((pivots < 0).sum(-1) % 2 == 0)) {
    fail("pivots must be those that linalg_ldl_factor gives");
  }
}

void guard_remainder(const Given& given) {
  Stack operands{given.tensor("self"), given.tensor("other")};
  guard_as("fmod", operands);
  const Tensor& divisor = operands[1].toTensor();
  if (divisor.is_same(given.tensor("other")) || divisor.is_floating_point()) return;
  given.stack[1] = given.stack[1].isTensor() ? operands[1] : c10::IValue(divisor.item());
}

bool holds_least_integer(const Tensor& values, at::ScalarType type) {
  if (!at::isSignedType(type)) return false;
  const int64_t least = std::numeric_limits<int64_t>::min() >> (64 - 8 * c10::elementSize(type));
  return !all_true(values.to(type) != least);
}

// The processor traps on the least integer divided by -1.
void guard_quotient(const Given& given) {
  if (given["rounding_mode"].isNone() && !given.signature.name.starts_with("floor")) return;
  const Tensor x = given.tensor("self");
  const Tensor y = given.tensor("other");
  const at::ScalarType type = at::result_type(x, y);
  if (!at::isIntegralType(type, false)) return;
  if (!all_true(y.to(type))) fail("other must not hold a zero when both are integers");
  if (holds_least_integer(x, type) && !all_true(y.to(type) != -1)) {
    fail("an integer null cannot be divided by -1");
  }
}

void guard_common_factor(const Given& given) {
  const at::ScalarType type = at::result_type(given.tensor("self"), given.tensor("other"));
  for (const char* name : {"self", "other"}) {
    if (at::isIntegralType(type, false) && holds_least_integer(given.tensor(name), type)) {
      fail(name, " must not hold nulls");
    }
  }
}

void guard_comparison(const Given& given) {
  if (given["other"].isTensor()) prepare_comparison(given.stack);
}

// ATen's own change of type would make numbers of nulls.
void keep_nulls(const Given& given) {
  const Tensor like = given.tensor("other");
  if (!like.defined() && given["dtype"].isNone()) return;
  const auto type = like.defined() ? like.scalar_type() : given["dtype"].toScalarType();
  const Tensor x = given.tensor("self");
  if (at::isIntegralType(x.scalar_type(), false) || at::isIntegralType(type, false)) {
    given.stack[0] = tensor::cast(x, type);
  }
}

void keep_source_nulls(const Given& given) {
  given.stack[1] = tensor::cast(given.tensor("src"), given.tensor("self").scalar_type());
}

// Each degree is a step of a recurrence.
void guard_degree(const Given& given) { check_within(given, "n", -most_steps, most_steps); }

// The series is summed from q upwards, one term for each unit below zero.
void guard_zeta(const Given& given) {
  const bool is_zeta = !given["other"].isNone();
  if (!is_zeta && given["n"].toInt() < 2) return;
  const char* name = is_zeta ? "other" : "self";
  if (!all_true(~(given.tensor(name).to(at::kDouble) < -most_steps))) {
    fail(name, " must not hold numbers below ", -most_steps);
  }
}

// Rejection sampling never accepts a NaN.
void guard_sampling(const Given& given) {
  constexpr double most_events = 1e15;
  for (const char* name : {"self", "count"}) check_within(given, name, 0, most_events);
  check_within(given, "prob", 0, 1);
}

void guard_counts(const Given& given) {
  const char* name = given["repeats"].isNone() ? "self" : "repeats";
  const Tensor counts = given.tensor(name).to(at::kDouble);
  if (counts.numel() == 0) return;
  if (!all_true(counts >= 0)) fail(name, " must not hold negative numbers or nulls");
  const Tensor length = given["repeats"].isNone() ? counts.max() : counts.sum();
  check_fits_in_memory(length.item<double>() * sizeof(int64_t), "the result");
}

// Each piece is a tensor of its own, even if it is empty.
void guard_pieces(const Given& given) {
  const Tensor x = given.tensor("self");
  const c10::IValue& size = given["split_size"];
  if (x.dim() == 0 || size.isList()) return;
  const int64_t each = size.isInt() ? std::max<int64_t>(size.toInt(), 1) : 1;
  if (x.size(given["dim"].toInt()) / each > most_steps) {
    fail("the result would have more than ", most_steps, " pieces");
  }
}

void guard_sections(const Given& given) {
  const char* name = "tensor_indices_or_sections";
  if (given[name].isTensor() && given.tensor(name).dim() == 0) {
    check_within(given, name, 1, most_steps);
  }
}

void guard_bags(const Given& given) {
  const Tensor weight = given.tensor("weight");
  const Tensor offsets = given.tensor("offsets");
  if (weight.dim() != 2 || offsets.dim() != 1 || given.tensor("indices").dim() != 1) {
    fail("weight must be a matrix, and indices and offsets must be lists");
  }
  const int64_t count = given.tensor("indices").numel();
  check_within(given, "indices", 0, static_cast<double>(weight.size(0) - 1));
  check_within(given, "offsets", 0, static_cast<double>(count));
  if (offsets.numel() == 0 || !all_true(offsets.diff() >= 0)) fail("offsets must ascend from 0");
  if (given["include_last_offset"].toBool() && offsets[-1].item<int64_t>() != count) {
    fail("the last offset must be the number of indices");
  }
}

void guard_labels(const Given& given) {
  const Tensor scores = given.tensor("log_probs");
  if (scores.dim() > 0) check_within(given, "targets", 0, static_cast<double>(scores.size(-1) - 1));
  for (const char* name : {"input_lengths", "target_lengths"}) {
    check_within(given, name, 0, std::numeric_limits<int32_t>::max());
  }
}

void guard_segments(const Given& given) {
  if (given["unsafe"].toBool()) fail("unsafe must be 0b");
  const Tensor data = given.tensor("data");
  for (const char* name : {"lengths", "offsets"}) {
    check_within(given, name, 0, static_cast<double>(data.size(given["axis"].toInt())));
    const Tensor bounds = given.tensor(name);
    if (!bounds.defined()) continue;
    const int64_t axis = at::maybe_wrap_dim(given["axis"].toInt(), data.dim());
    if (bounds.dim() != axis + 1 || bounds.sizes().slice(0, axis) != data.sizes().slice(0, axis)) {
      fail(name, " must have the sizes of data before the axis, and one dimension more");
    }
  }
}

// A byte other than 0 or 1 is no boolean.
void guard_reinterpretation(const Given& given) {
  if (given["dtype"].isNone()) return;
  if ((given["dtype"].toScalarType() == at::kBool) !=
      (given.tensor("self").scalar_type() == at::kBool)) {
    fail("booleans cannot share memory with another type; use to");
  }
}

// In place, the result's own check would come too late.
void guard_rank(const Given& given) {
  if (given.tensor("self").dim() >= static_cast<int64_t>(tensor::max_dimensions)) {
    fail("the limit is ", tensor::max_dimensions, " dimensions");
  }
}

// The digit in the operator's name is the number of dimensions, and each has two ends.
void guard_padding(const Given& given) {
  const std::string& name = given.signature.name;
  const int ends = 2 * (name[name.size() - 2] - '0');
  if (std::ssize(given["padding"].toListRef()) != ends) fail("padding must be ", ends, " longs");
}

// The heads of query are divided by those of key and of value.
void guard_grouped_heads(const Given& given) {
  if (!given["enable_gqa"].toBool()) return;
  for (const char* name : {"key", "value"}) {
    const Tensor x = given.tensor(name);
    if (x.dim() > 2 && x.size(-3) == 0) fail(name, " must have at least one head");
  }
}

// The gradient is written to the first row, even if there is none.
void guard_pairs(const Given& given) {
  const Tensor x = given.tensor("self");
  if (x.requires_grad() && x.dim() == 2 && x.size(0) == 0) {
    fail("self must have rows if it needs a gradient");
  }
}

// The span is divided by the step as longs, which traps on an overflow or a step cut to zero.
void guard_span(const Given& given) {
  constexpr double widest = 0x1p62;
  const bool is_typed = !given["dtype"].isNone();
  if (is_typed && !at::isIntegralType(given["dtype"].toScalarType(), false)) return;
  if (is_typed && !given["step"].isNone() && std::abs(given["step"].toScalar().toDouble()) < 1) {
    fail("step must be at least 1 in size in a range of integers");
  }
  for (const char* name : {"start", "end"}) {
    const c10::IValue& bound = given[name];
    if (bound.isNone() || (!is_typed && !bound.isInt())) continue;
    if (std::abs(bound.toScalar().toDouble()) < widest) continue;
    fail(name, " must be within 2^62 in a range of integers");
  }
}

// Beyond the edge, the gradient takes a coordinate that is not finite for an index.
void guard_grid(const Given& given) {
  constexpr double furthest = 1e15;
  if (given["padding_mode"].toInt() != 0) check_within(given, "grid", -furthest, furthest);
}

// Every convolution takes its input first, and its weight second.
void guard_convolution(const Given& given) {
  avoid_faulty_convolution(given.stack[0].toTensor(), given.stack[1].toTensor(),
                           given["stride"].toIntVector(), given["groups"].toInt());
}

struct Hazard {
  std::string_view operators;
  void (*guard)(const Given&);
};

constexpr Hazard hazards[] = {
    {"svd pinverse nuclear_norm linalg_svd linalg_svdvals linalg_eig linalg_eigvals linalg_lstsq "
     "linalg_pinv linalg_matrix_rank linalg_cond linalg_polar linalg_matrix_sqrth",
     guard_lapack},
    {"linalg_eigh linalg_eigvalsh", guard_hermitian},
    {"linalg_norm linalg_matrix_norm", guard_matrix_norm},
    {"lu_solve lu_unpack linalg_lu_solve", guard_pivots},
    {"linalg_ldl_solve", guard_block_pivots},
    {"fmod remainder", guard_remainder},
    {"div divide floor_divide", guard_quotient},
    {"gcd lcm", guard_common_factor},
    {"eq ne ge gt le lt greater greater_equal less less_equal not_equal", guard_comparison},
    {"to type_as sum nansum mean nanmean prod cumsum cumprod", keep_nulls},
    {"copy", keep_source_nulls},
    {"mode unique_dim", [](const Given& given) { guard_as("mode", given.stack); }},
    {"*_polynomial_*", guard_degree},
    {"special_zeta *polygamma", guard_zeta},
    {"poisson binomial", guard_sampling},
    {"bincount repeat_interleave", guard_counts},
    {"unbind unbind_copy split split_copy unsafe_split", guard_pieces},
    {"tensor_split", guard_sections},
    {"embedding_bag", guard_bags},
    {"ctc_loss", guard_labels},
    {"segment_reduce", guard_segments},
    {"fractional_max_pool*",
     [](const Given& given) { check_within(given, "random_samples", 0, 1); }},
    {"view view_copy", guard_reinterpretation},
    {"unsqueeze", guard_rank},
    {"*_pad1d *_pad2d *_pad3d", guard_padding},
    {"scaled_dot_product_attention", guard_grouped_heads},
    {"convolution conv1d conv2d conv3d conv_transpose*", guard_convolution},
    {"pdist", guard_pairs},
    {"arange", guard_span},
    {"grid_sampler*", guard_grid},
    {"linalg_lstsq", [](const Given& given) { guard_as("lstsq", given.stack); }},
};

}  // namespace

void guard(const Signature& signature, Stack& stack) {
  const Given given{signature, stack};
  guard_arguments(given);
  for (const Hazard& hazard : hazards) {
    if (is_among(signature.name, hazard.operators)) hazard.guard(given);
  }
  if (signature.pointwise) prepare_elementwise(stack);
}

}  // namespace kiln::ops::aten
