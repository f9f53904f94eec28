#include "plan/drift.h"

namespace kiln::plan {

void add_to_drift(const RowEncoder& encoder, const double* observed, double* sums) {
  const int64_t count = encoder.observed();
  const double* means = encoder.observed_means().data();
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) {
    const double distance = observed[i] - means[i];
    const bool is_known = !std::isnan(distance);
    const double counted = is_known ? distance : 0;
    sums[i] += is_known ? 1 : 0;
    sums[count + i] += counted;
    sums[2 * count + i] += counted * counted;
  }
}

std::vector<FeatureDrift> drift_of(const data::Encoding& encoding, const RowEncoder& encoder,
                                   std::span<const double> sums) {
  const int64_t count = encoder.observed();
  std::vector<FeatureDrift> all;
  const data::InputLayout layout(encoding);
  for (const data::FeatureLayout& feature : layout.features) {
    const data::Field& field = *feature.field;
    for (int64_t item = 0; item < std::max<int64_t>(field.numbers(), 1); ++item) {
      const int64_t at =
          field.is_category() ? layout.numbers + feature.category : feature.first_number + item;
      const double rows = sums[at], distance = sums[count + at] / rows;
      FeatureDrift& drift = all.emplace_back(FeatureDrift{&field, item, std::llround(rows)});
      if (field.is_category()) {
        drift.unseen = distance;
        continue;
      }
      const bool has_origin = !field.takes_change() && field.method != data::Method::withingroup;
      const double origin = has_origin ? static_cast<double>(field.origin) : 0;
      drift.mean = origin + encoder.observed_means()[at] + distance;
      drift.deviation = std::sqrt(std::max(sums[2 * count + at] / rows - distance * distance, 0.0));
      if (field.moments.empty() && !field.is_standardised()) continue;
      drift.training_mean = origin + encoder.observed_means()[at];
      drift.training_deviation = field.is_constant(item) ? 0
                                 : field.moments.empty() ? field.deviation[item]
                                                         : field.moments[2 * item + 1];
    }
  }
  return all;
}

}  // namespace kiln::plan
