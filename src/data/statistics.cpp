#include "data/statistics.h"

#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "kernels/kernels.h"

namespace kiln::data {

void Moments::add(std::span<const double> numbers) {
  if (numbers.empty()) return;
  const auto [sum, sum_of_squares] =
      runtime::kernels().sums_about_first(numbers.data(), std::ssize(numbers));
  const auto size = static_cast<double>(numbers.size());
  merge({size, numbers[0] + sum / size, std::max(sum_of_squares - sum * sum / size, 0.0)});
}

void Moments::merge(const Moments& other) {
  if (other.count == 0) return;
  const double step = other.mean - mean;
  const double share = other.count / (count + other.count);
  squares += other.squares + (count == 0 ? 0 : step * step * count * share);
  mean += step * share;
  count += other.count;
}

double Moments::deviation() const { return std::sqrt(squares / count); }
bool Moments::varies() const { return deviation() > 1e-13 * std::abs(mean); }

void Sample::keep(Kept item) {
  if (item.priority > highest_priority_) return;
  kept_.push_back(item);
  if (kept_.size() <= most_kept) return;
  highest_priority_ /= 2;
  std::erase_if(kept_, [this](const Kept& each) { return each.priority > highest_priority_; });
}

void Sample::add(std::span<const double> numbers) {
  for (const double number : numbers) keep({number, Hasher().add(seen_++).result()});
}

void Sample::pack(Packer& packer) const {
  packer.put(highest_priority_);
  packer.put_all(kept_);
}

void Sample::merge(Unpacker& other, double shift) {
  highest_priority_ = std::min(highest_priority_, other.get<uint64_t>());
  std::erase_if(kept_, [this](const Kept& each) { return each.priority > highest_priority_; });
  for (const auto& [number, priority] : other.get_all<std::vector<Kept>>())
    keep({number + shift, priority});
}

std::vector<double> Sample::sorted() const {
  std::vector<double> numbers(kept_.size());
  std::ranges::transform(kept_, numbers.begin(), &Kept::number);
  std::ranges::sort(numbers);
  return numbers;
}

double quantile_of(std::span<const double> sorted, double share) {
  const double position = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(position);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   position - static_cast<double>(below));
}

double robust_range(std::span<const double> sorted) {
  for (size_t parts = 4; parts < 2 * sorted.size(); parts *= 2) {
    const double tail = 1 / static_cast<double>(parts);
    const double low = quantile_of(sorted, tail), high = quantile_of(sorted, 1 - tail);
    if (high - low > 1e-13 * std::abs(low)) return high - low;
  }
  return sorted.back() - sorted.front();
}

}  // namespace kiln::data
