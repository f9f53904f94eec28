#include "ops/naming.h"

#include <map>

#include "args/codec.h"
#include "tensor/dimension_names.h"

namespace kiln::ops {
namespace {

using tensor::Names;
using tensor::names_or_wildcards;
using Named = std::span<const Tensor>;
using NamingRule = Names (*)(const Operation&, Named);

Names broadcast_names(const Operation&, Named operands) {
  Names names;
  for (const Tensor& operand : operands)
    names = tensor::unified(names, names_or_wildcards(operand));
  return names;
}

Names first_names(const Operation&, Named operands) { return names_or_wildcards(operands[0]); }

Longs wrapped_dims(const Operation& operation, const Tensor& x) {
  Longs dims = operation.dims;
  for (int64_t& dim : dims) dim = at::maybe_wrap_dim(dim, x.dim());
  return dims;
}

// Those of x's names whose dimension is not among `dims`, or else is `spared`.
Names names_without(const Tensor& x, const Longs& dims,
                    c10::function_ref<bool(int64_t)> spared = nullptr) {
  const Names all = names_or_wildcards(x);
  Names names;
  for (int64_t dim = 0; dim < x.dim(); ++dim) {
    const bool is_given = dims.empty() || std::ranges::count(dims, dim) > 0;
    if (!is_given || (spared && spared(dim))) names.push_back(all[dim]);
  }
  return names;
}

Names reduced_names(const Operation& operation, Named operands) {
  const Tensor& x = operands[0];
  return operation.keepdim ? names_or_wildcards(x) : names_without(x, wrapped_dims(operation, x));
}

// With a second tensor, max and min compare item by item.
Names extreme_names(const Operation& operation, Named operands) {
  return (operands.size() > 1 ? broadcast_names : reduced_names)(operation, operands);
}

Names squeezed_names(const Operation& operation, Named operands) {
  const Tensor& x = operands[0];
  return names_without(x, wrapped_dims(operation, x), [&](int64_t i) { return x.size(i) != 1; });
}

Names transposed_names(const Operation& operation, Named operands) {
  Names names = names_or_wildcards(operands[0]);
  const Longs dims = wrapped_dims(operation, operands[0]);
  if (dims.empty()) std::ranges::reverse(names);
  if (dims.size() == 2) std::swap(names.at(dims[0]), names.at(dims[1]));
  return names;
}

Names permuted_names(const Operation& operation, Named operands) {
  const Names all = names_or_wildcards(operands[0]);
  Names names;
  for (const int64_t dim : wrapped_dims(operation, operands[0])) names.push_back(all.at(dim));
  return names;
}

Names diagonal_names(const Operation& operation, Named operands) {
  Names names = names_without(operands[0], wrapped_dims(operation, operands[0]));
  names.emplace_back();
  return names;
}

// The batches are broadcast. Then comes each side's dimension that is `kept`, counted from the end,
// unless that side is a vector. The dimensions that are summed over are not compared.
Names paired_names(const Tensor& x, const Tensor& y, std::array<size_t, 2> kept) {
  const std::array sides{names_or_wildcards(x), names_or_wildcards(y)};
  Names names;
  for (const Names& side : sides) {
    if (side.size() > 2) names = tensor::unified(names, {side.begin(), side.end() - 2});
  }
  // One side's batch must not be a dimension of the other's matrices.
  for (size_t i = 0; i < 2 && std::min(x.dim(), y.dim()) > 2; ++i) {
    const Names& own = sides[i];
    for (int64_t back = 3; back <= std::min(x.dim(), y.dim()); ++back) {
      const std::string& name = *(own.end() - back);
      const Names& other = sides[1 - i];
      if (name.empty() || !std::count(other.end() - 2, other.end(), name)) continue;
      fail("the names ", tensor::names_text(sides[0]), " and ", tensor::names_text(sides[1]),
           " do not match: `", name, " is at different places from the right");
    }
  }
  for (size_t i = 0; i < 2; ++i) {
    if (sides[i].size() < 2) continue;
    const std::string& name = sides[i][sides[i].size() - kept[i]];
    if (!name.empty() && std::ranges::count(names, name) > 0) {
      fail("the names ", tensor::names_text(sides[0]), " and ", tensor::names_text(sides[1]),
           " would give the result `", name, " twice");
    }
    names.push_back(name);
  }
  return names;
}

Names product_names(const Operation&, Named operands) {
  return paired_names(operands[0], operands[1], {2, 1});
}

Names added_product_names(const Operation& operation, Named operands) {
  return tensor::unified(names_or_wildcards(operands[0]),
                         product_names(operation, operands.subspan(1)));
}

Names distance_names(const Operation&, Named operands) {
  return paired_names(operands[0], operands[1], {2, 2});
}

const std::map<std::string_view, NamingRule>& naming_rules() {
  static const auto table = [] {
    std::map<std::string_view, NamingRule> rules;
    const auto add = [&](NamingRule rule, std::initializer_list<std::string_view> names) {
      for (const std::string_view name : names) rules.emplace(name, rule);
    };
    // What broadcasts, or goes item by item, and yet lacks ATen's tag for that.
    add(broadcast_names, {"allclose",
                          "clamp",
                          "complex",
                          "dist",
                          "divide",
                          "equal",
                          "floor_divide",
                          "gelu",
                          "greater",
                          "greater_equal",
                          "heaviside",
                          "isclose",
                          "isfinite",
                          "isreal",
                          "less",
                          "less_equal",
                          "log_sigmoid",
                          "masked_fill",
                          "broadcast_tensors",
                          "multiply",
                          "mvlgamma",
                          "negative",
                          "not_equal",
                          "polar",
                          "subtract",
                          "where",
                          "Where",
                          "cat",
                          "concat",
                          "concatenate"});
    add(first_names, {"expand", "expand_as", "broadcast_to", "clone", "detach", "to"});
    add(reduced_names, {"all",
                        "amax",
                        "amin",
                        "aminmax",
                        "any",
                        "argmax",
                        "argmin",
                        "count_nonzero",
                        "kthvalue",
                        "linalg_matrix_norm",
                        "linalg_vector_norm",
                        "logsumexp",
                        "mean",
                        "meanstd",
                        "meanvar",
                        "median",
                        "mnorm",
                        "mode",
                        "nanmean",
                        "nanmedian",
                        "nanquantile",
                        "nansum",
                        "nnorm",
                        "norm",
                        "prod",
                        "quantile",
                        "std",
                        "std_mean",
                        "sum",
                        "var",
                        "var_mean"});
    add(extreme_names, {"max", "min"});
    add(squeezed_names, {"squeeze"});
    add(transposed_names, {"t", "transpose", "swapdims"});
    add(permuted_names, {"permute"});
    add(diagonal_names, {"diagonal"});
    add(product_names, {"dot", "mv", "mm", "bmm", "matmul"});
    add(added_product_names, {"addmm", "addmv", "baddbmm"});
    add(distance_names, {"cdist"});
    return rules;
  }();
  return table;
}

bool is_named(const Tensor& operand) { return !tensor::names_of(operand).empty(); }

}  // namespace

Names result_names(const Operation& operation, Named operands) {
  if (std::ranges::none_of(operands, is_named)) return {};
  if (operation.is_pointwise) return broadcast_names(operation, operands);
  const auto rule = naming_rules().find(operation.name);
  return rule == naming_rules().end() ? Names() : rule->second(operation, operands);
}

Names result_names(std::string_view name, bool is_pointwise, const Stack& stack,
                   c10::function_ref<std::string_view(size_t)> names) {
  const auto may_have_names = [](const c10::IValue& value) {
    return value.isTensor() ? is_named(value.toTensor()) : value.isTensorList();
  };
  if (std::ranges::none_of(stack, may_have_names)) return {};

  Operation operation{name, is_pointwise};
  Tensors operands;
  for (size_t i = 0; i < stack.size(); ++i) {
    const c10::IValue& value = stack[i];
    if (value.isTensor() && value.toTensor().defined()) operands.push_back(value.toTensor());
    if (value.isTensorList()) std::ranges::copy(value.toTensorVector(), back_inserter(operands));
    if (value.isNone()) continue;
    if (names(i) == "keepdim") operation.keepdim = value.toBool();
    if (!args::is_dimension_argument(names(i))) continue;
    if (value.isInt()) operation.dims.push_back(value.toInt());
    if (value.isIntList()) std::ranges::copy(value.toIntVector(), back_inserter(operation.dims));
  }
  return result_names(operation, operands);
}

}  // namespace kiln::ops
