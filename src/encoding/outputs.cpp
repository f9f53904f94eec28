#include "encoding/outputs.h"

#include <span>

namespace kiln::data {
namespace {

double unscaled(const Field& target, size_t component, double value) {
  const double number = value * target.deviation[component] + target.centre(component);
  return target.takes_log() ? std::exp(number) : number;
}

void activate_distributions(const Encoding& encoding, double* values) {
  for (const Field& target : encoding.targets) {
    for (size_t component = 0; component < target.mean.size(); ++component) {
      const std::span own(values, encoding.outputs_per_number());
      values += own.size();
      if (encoding.output == Output::gaussian) {
        own[0] = unscaled(target, component, own[0]);
        own[1] = std::exp(own[1]) * target.deviation[component];
      } else if (std::ranges::any_of(own, [](double value) { return std::isnan(value); })) {
        std::ranges::fill(own, NAN);
      } else {
        std::ranges::sort(own);
        for (double& value : own) value = unscaled(target, component, value);
      }
    }
  }
}

}  // namespace

void unscale_row(const Encoding& encoding, double* values) {
  for (const Field& target : encoding.targets) {
    if (target.is_category() && *values < 0) *values = NAN;
    values += target.is_category();
    for (size_t component = 0; component < target.mean.size(); ++component, ++values) {
      *values = unscaled(target, component, *values);
    }
  }
}

void activate_row(const Encoding& encoding, double* values) {
  if (encoding.output == Output::value) return unscale_row(encoding, values);
  if (encoding.predicts_distribution()) return activate_distributions(encoding, values);
  if (encoding.output == Output::free) return;
  for (const Field& target : encoding.targets) {
    const std::span own(values, encoding.outputs(target));
    values += own.size();
    for (double& value : own) {
      if (encoding.output == Output::log_value) value = std::exp(value);
      if (encoding.output == Output::logit) value = 1 / (1 + std::exp(-value));
    }
    if (encoding.output != Output::class_scores) continue;
    const double highest = std::ranges::max(own);
    double total = 0;
    for (double& value : own) total += value = std::exp(value - highest);
    for (double& value : own) value /= total;
  }
}

void decide_row(const Encoding& encoding, const double* values, double* prediction) {
  if (encoding.output == Output::free) {
    std::copy_n(values, encoding.output_width(), prediction);
    return;
  }
  for (const Field& target : encoding.targets) {
    const std::span own(values, encoding.outputs(target));
    values += own.size();
    if (encoding.predicts_distribution()) {
      // Transposes: each quantile is a column of the prediction, with all of a vector's items.
      const size_t numbers = target.mean.size(), each = own.size() / numbers;
      for (size_t i = 0; i < own.size(); ++i) *prediction++ = own[i % numbers * each + i / numbers];
    } else if (!target.is_category()) {
      prediction = std::ranges::copy(own, prediction).out;
    } else if (std::isnan(own[0])) {
      *prediction++ = NAN;
    } else {
      *prediction++ =
          encoding.is_binary() ? own[0] > 0.5 : std::ranges::max_element(own) - own.begin();
    }
  }
}

}  // namespace kiln::data
