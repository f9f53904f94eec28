// Reductions, softmax and normalisation.
#include "graph/tracing/call.h"

namespace kiln::graph {
namespace {

using runtime::Activation;
using runtime::Binary;

double count_along(const Term& x, const Sizes& dimensions) {
  double count = 1;
  for (const int64_t dimension : dimensions)
    count *= static_cast<double>(x.addresses.size(dimension));
  return count;
}

Term sum_of(const Term& x, const Sizes& dimensions) { return reduced(x, dimensions, 1); }
Term maximum_of(const Term& x, const Sizes& dimensions) { return reduced(x, dimensions, 0); }
Term minimum_of(const Term& x, const Sizes& dimensions) {
  return maximum_of(x * -1, dimensions) * -1;
}
Term mean_of(const Term& x, const Sizes& dimensions) {
  return reduced(x, dimensions, static_cast<float>(1 / count_along(x, dimensions)));
}

Term log_sum_exp(const Term& x, const Sizes& dimensions) {
  // An infinite maximum is clamped to the finite floats, so that subtracting it gives no NaN.
  constexpr float largest = std::numeric_limits<float>::max();
  const Term peak = apply({Activation::clamp, -largest, largest}, maximum_of(x, dimensions));
  return apply({Activation::log}, sum_of(apply({Activation::exp}, x - peak), dimensions)) + peak;
}

// The variance or the standard deviation, and then the mean.
Terms spread(const Call& call, bool takes_root) {
  const Term x = call.term("self");
  const Sizes dimensions = call.dimensions();
  const double usual = call.has("unbiased") && !call.flag("unbiased") ? 0 : 1;
  const double divisor = count_along(x, dimensions) - call.number("correction", usual);
  if (divisor <= 0) throw Unsupported("has too few values");
  const Term mean = mean_of(x, dimensions);
  const Term centred = x - mean;
  const Term variance = reduced(centred * centred, dimensions, static_cast<float>(1 / divisor));
  return {takes_root ? apply({Activation::sqrt}, variance) : variance, mean};
}

Terms vector_norm(const Call& call) {
  const Term x = call.term("self");
  const Sizes dimensions = call.dimensions();
  const double order = call.has("p") ? call.number("p") : call.number("ord", 2);
  if (order == 2) return {apply({Activation::sqrt}, sum_of(x * x, dimensions))};
  if (order != 1 && order != HUGE_VAL) throw Unsupported("has an unusual order");
  return {reduced(apply({Activation::abs}, x), dimensions, order == 1 ? 1 : 0)};
}

Terms running_sums(const Call& call) {
  const Term x = call.term("self");
  const int64_t dimension = call["dim"].toInt();
  const int64_t length = x.addresses.size(dimension);
  check_can_list({x.addresses.numel(), length});
  const Term sums = pooled(
      x.with(x.addresses.movedim(dimension, -1)),
      [&](const Tensor& addresses) {
        return at::where(at::ones({length, length}, at::kBool).tril(), addresses.unsqueeze(-2),
                         absent);
      },
      at::ones({}));
  return {sums.with(sums.addresses.movedim(-1, dimension))};
}

Terms softmax(const Call& call, bool as_log) {
  const Term x = call.term("self");
  const Sizes dimensions = call.dimensions();
  return {
      along(x, dimensions, Softmax{static_cast<int64_t>(count_along(x, dimensions)), 1, as_log})};
}

Tensor floats_or(const Tensor& given, int64_t count, double usual) {
  return given.defined() ? given.detach().to(at::kFloat, false, true).flatten().contiguous()
                         : at::full({count}, usual, at::kFloat);
}

Term standardised(const Term& x, const Sizes& dimensions, double eps) {
  const auto width = static_cast<int64_t>(count_along(x, dimensions));
  return along(x, dimensions, Normalize{eps, floats_or({}, width, 1), floats_or({}, width, 0)});
}

// With a weight and a bias for each channel, if the call has them.
Term scaled_by_channel(const Call& call, Term x) {
  Sizes sizes(x.addresses.dim() - 1, 1);
  sizes[0] = -1;
  const auto by_channel = [&](const char* name) {
    const Term values = call.term(name);
    return values.with(values.addresses.reshape(sizes));
  };
  if (call.has("weight")) x = x * by_channel("weight");
  return call.has("bias") ? x + by_channel("bias") : x;
}

Terms layer_norm(const Call& call, bool centres) {
  const Term x = call.term("input");
  Sizes dimensions = other_dimensions(x.addresses);
  dimensions.erase(dimensions.begin(),
                   dimensions.end() - std::ssize(call.each("normalized_shape", 1)));
  const auto width = static_cast<int64_t>(count_along(x, dimensions));
  return {along(x, dimensions,
                Normalize{call.number("eps", std::numeric_limits<float>::epsilon()),
                          floats_or(call.fixed("weight"), width, 1),
                          centres ? floats_or(call.fixed("bias"), width, 0) : Tensor()})};
}

Terms group_norm(const Call& call) {
  const Term x = call.term("input");
  const Term groups = x.with(x.addresses.reshape({x.addresses.size(0), call["group"].toInt(), -1}));
  const Term plain = standardised(groups, {2}, call.number("eps"));
  return {scaled_by_channel(call, plain.with(plain.addresses.reshape(x.addresses.sizes())))};
}

// Instance normalisation comes here too, with its instances as the channels of a batch of one.
Terms batch_norm(const Call& call) {
  const Term x = call.term("input");
  if (call.flag("training") || !call.has("running_mean")) {
    if (call.has("running_mean")) throw Unsupported("updates its statistics");
    return {scaled_by_channel(
        call, standardised(x, other_dimensions(x.addresses, {1}), call.number("eps")))};
  }
  Sizes sizes(x.addresses.dim() - 1, 1);
  sizes[0] = -1;
  const auto by_channel = [&](const Tensor& values) { return call.term(values.reshape(sizes)); };
  Tensor scale = (call.fixed("running_var").to(at::kDouble) + call.number("eps")).rsqrt();
  if (call.has("weight")) scale = scale * call.fixed("weight");
  // The mean is subtracted first, so that a large mean costs no precision.
  const Term scaled = (x - by_channel(call.fixed("running_mean"))) * by_channel(scale);
  return {call.has("bias") ? scaled + by_channel(call.fixed("bias")) : scaled};
}

}  // namespace

Term safe_softmax(const Term& x, int64_t dimension) {
  const Term is_masked = apply(Binary::equal, maximum_of(x, {dimension}), -HUGE_VAL);
  return choose(is_masked, x.builder->constant(0),
                along(x, {dimension}, Softmax{x.addresses.size(dimension)}));
}

void add_reduction_rules(Rules& rules) {
  using Reduce = Term (*)(const Term&, const Sizes&);
  for (const auto& [name, reduce] : {std::pair<const char*, Reduce>("sum", sum_of),
                                     {"mean", mean_of},
                                     {"amax", maximum_of},
                                     {"amin", minimum_of},
                                     {"logsumexp", log_sum_exp}}) {
    rules[name] = {
        [reduce](const Call& c) { return Terms{reduce(c.term("self"), c.dimensions())}; }};
  }
  for (const bool is_max : {true, false}) {
    rules[is_max ? "max" : "min"] = {[is_max](const Call& c) {
      const Term x = c.term("self");
      if (!c.has("other")) return Terms{(is_max ? maximum_of : minimum_of)(x, c.dimensions())};
      return Terms{apply(is_max ? Binary::maximum : Binary::minimum, x, c.term("other"))};
    }};
    rules[is_max ? "any" : "all"] = {
        [is_max](const Call& c) {
          const Term truth = apply(Binary::differs, c.term("self"), 0);
          return Terms{(is_max ? maximum_of : minimum_of)(truth, c.dimensions())};
        },
        Rule::booleans};
  }
  for (const char* name : {"var", "var_mean", "std", "std_mean"}) {
    rules[name] = {[takes_root = name[0] == 's'](const Call& c) { return spread(c, takes_root); }};
  }
  rules["linalg_vector_norm"] = rules["norm"] = {vector_norm};
  rules["cumsum"] = {running_sums};
  rules["_softmax"] = {[](const Call& c) { return softmax(c, false); }};
  rules["_log_softmax"] = {[](const Call& c) { return softmax(c, true); }};
  rules["_safe_softmax"] = {
      [](const Call& c) { return Terms{safe_softmax(c.term("self"), c.dimensions().at(0))}; }};
  rules["native_layer_norm"] = {[](const Call& c) { return layer_norm(c, true); }};
  rules["rms_norm"] = {[](const Call& c) { return layer_norm(c, false); }};
  rules["native_group_norm"] = {group_norm};
  rules["batch_norm"] = rules["_native_batch_norm_legit_no_training"] = {batch_norm};
}

}  // namespace kiln::graph
