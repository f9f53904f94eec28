#include "data/learner.h"

#include "data/category_reader.h"
#include "data/feature_reader.h"
#include "tensor/memory.h"

namespace kiln::data {
namespace {

// Moves the non-null numbers for which `counts` is true to the front, and returns them.
template <class Counts>
std::span<double> counted_numbers(std::span<double> numbers, Counts counts) {
  size_t kept = 0;
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (counts(i) && !std::isnan(numbers[i])) numbers[kept++] = numbers[i];
  }
  return numbers.first(kept);
}

// Any training value serves as the origin, since it only has to be near the others.
bool choose_origin(Field& field, const Column& column, int64_t rows, const Split& split) {
  return with_items(column, [&]<class Item>(const Item* items) {
    const bool is_centred = field.reads_values() && field.method != Method::raw;
    if (std::is_floating_point_v<Item> || !is_centred) return true;
    for (int64_t i = 0; i < rows * field.numbers(); ++i) {
      if (split.of(i / field.numbers()) != Use::training || !is_known(items[i])) continue;
      field.origin = static_cast<int64_t>(items[i]);
      return true;
    }
    return false;
  });
}

void check_category_count(const Field& field, size_t count, int64_t most) {
  if (std::cmp_less_equal(count, most)) return;
  fail("column `", field.column, " has more than the limit of ", most, " distinct values",
       field.method == Method::onehot ? " for onehot: encode it as index" : "");
}

// Compares with a tolerance, since different processors may round differently.
bool are_alike(const Moments& left, const Moments& right) {
  const double scale = std::abs(left.mean) + std::sqrt(left.squares / std::max(left.count, 1.0));
  return left.count == right.count && !(std::abs(left.mean - right.mean) > 1e-9 * scale);
}

void gather_categories(const Field& field, const Table& table, const Split& split, int64_t most,
                       std::unordered_map<std::string, int64_t>& categories) {
  const Column& column = field.column_in(table);
  ska::flat_hash_map<int64_t, int64_t*, DataHash> counts;
  for (int64_t row = 0; row < table.rows(); ++row) {
    if (split.of(row) != Use::training) continue;
    const auto [entry, is_new] = counts.emplace(key_at(column, row), nullptr);
    if (is_new) {
      if (std::string name = category_at(column, row); !name.empty()) {
        entry->second = &categories[std::move(name)];
      }
      check_category_count(field, categories.size(), most);
    }
    if (entry->second) ++*entry->second;
  }
}

// Says whether every number was known. `samples` may be empty.
bool gather_moments(const Field& field, const Table& table, const Split& split,
                    std::vector<Moments>& moments, std::span<Sample> samples = {}) {
  const int64_t block_rows = std::min<int64_t>(512, table.rows());
  const Column& column = field.column_in(table);
  tensor::check_dense_fits({block_rows, field.numbers()}, at::kDouble);
  std::vector<double> block(block_rows * field.numbers());
  bool all_known = true;
  for (int64_t first = 0; first < table.rows(); first += block_rows) {
    const int64_t rows = std::min(block_rows, table.rows() - first);
    const bool known = read_field(field, column, first, rows, block.data(), block_rows);
    const bool all_count = known && split.all_train(first, rows);
    const auto counts = [&](size_t i) { return split.of(first + i) == Use::training; };
    for (int64_t component = 0; component < field.numbers(); ++component) {
      auto numbers = std::span(block).subspan(component * block_rows, rows);
      if (!all_count) numbers = counted_numbers(numbers, counts);
      moments[component].add(numbers);
      if (!samples.empty()) samples[component].add(numbers);
    }
    all_known &= known;
  }
  return all_known;
}

void finish_ranks(Field& field, const std::vector<double>& sorted) {
  if (!std::isfinite(sorted.back() - sorted.front())) {
    fail("the values of column `", field.column, " are too large to encode");
  }
  const double range = field.method == Method::robust ? robust_range(sorted) : 0;
  field.mean.push_back(quantile_of(sorted, 0.5));
  field.deviation.push_back(range > 0 ? range : 1);
  for (int64_t i = 0; field.method == Method::quantile && i < Field::percentile_count; ++i) {
    field.percentiles.push_back(
        quantile_of(sorted, static_cast<double>(i) / (Field::percentile_count - 1)));
  }
}

void finish_numbers(Field& field, const std::vector<Moments>& all,
                    const std::vector<Sample>& samples) {
  for (size_t component = 0; component < all.size(); ++component) {
    const Moments& moments = all[component];
    if (moments.count == 0) {
      fail("column `", field.column, " has no value ", field.takes_log() ? "above 0 " : "",
           "in the training rows");
    }
    if (field.is_ranked()) {
      finish_ranks(field, samples[component].sorted());
      continue;
    }
    const bool is_divided = field.is_scaled() || field.method == Method::withingroup;
    if (!std::isfinite(moments.mean) || (is_divided && !std::isfinite(moments.deviation()))) {
      fail("the values of column `", field.column, " are too large to encode");
    }
    field.mean.push_back(moments.mean);
    field.deviation.push_back(field.is_scaled() && moments.varies() ? moments.deviation() : 1);
  }
}

}  // namespace

Learner::Learner(Encoding planned)
    : encoding_(std::move(planned)), constants_(encoding_), group_scales_(encoding_) {
  const auto add_tally = [&](Field& field, bool is_input) {
    const bool is_index = is_input && field.method == Method::index;
    tallies_.push_back({.field = &field,
                        .most_categories = is_index ? Encoding::max_index : Encoding::max_onehot,
                        .moments = std::vector<Moments>(field.numbers()),
                        .samples = std::vector<Sample>(field.is_ranked() ? field.numbers() : 0)});
  };
  for (Field& field : encoding_.features) add_tally(field, true);
  for (Field& field : encoding_.targets) add_tally(field, false);
  if (encoding_.roles.weight) {
    weight_ = {.column = *encoding_.roles.weight, .method = Method::raw};
    add_tally(weight_, false);
  }
}

void Learner::add(const Table& table, const Groups& groups, const Split& split) {
  if (table.rows() == 0) return;
  training_rows_ += split.count(Use::training);
  double samples = 0;
  for (const Tally& tally : tallies_) samples += static_cast<double>(tally.samples.size());
  check_fits_in_memory(samples * Sample::most_bytes(training_rows_), "the columns' samples");
  for (size_t i = 0; i < tallies_.size(); ++i) {
    Tally& tally = tallies_[i];
    Field& field = *tally.field;
    if (field.is_category()) {
      gather_categories(field, table, split, tally.most_categories, tally.categories);
    } else if (!tally.has_origin) {
      tally.has_origin = choose_origin(field, field.column_in(table), table.rows(), split);
    }
    if (i >= encoding_.features.size())
      gather_moments(field, table, split, tally.moments, tally.samples);
  }
  if (!add_clean_features(table, split)) add_features(table, groups, split);
  constants_.add(table, groups, split);
  group_scales_.add(table, split);
}

// With no differences to take and no nulls, the columns are independent, and reading each from end
// to end is twice as fast.
bool Learner::add_clean_features(const Table& table, const Split& split) {
  const std::vector<Field>& features = encoding_.features;
  const auto needs_reader = [](const Field& field) {
    return field.takes_change() || field.is_ranked();
  };
  if (std::ranges::any_of(features, needs_reader)) return false;
  std::vector<std::vector<Moments>> moments;
  for (size_t i = 0; i < features.size(); ++i) {
    if (!gather_moments(features[i], table, split, moments.emplace_back(tallies_[i].moments)))
      return false;
  }
  for (size_t i = 0; i < features.size(); ++i) tallies_[i].moments = std::move(moments[i]);
  return true;
}

void Learner::add_features(const Table& table, const Groups& groups, const Split& split) {
  for (FeatureReader reader(encoding_, table, groups); reader.next();) {
    const auto counts = [&](int64_t i) {
      return reader.state(i) == RowState::usable &&
             split.of(reader.first_row() + i) == Use::training;
    };
    const bool all_count = reader.is_clean() && split.all_train(reader.first_row(), reader.size());
    int64_t component = 0;
    for (Tally& tally : std::span(tallies_).first(encoding_.features.size())) {
      for (size_t own = 0; own < tally.moments.size(); ++own) {
        std::span<double> numbers = reader.numbers(component++);
        if (!all_count) numbers = counted_numbers(numbers, counts);
        tally.moments[own].add(numbers);
        if (!tally.samples.empty()) tally.samples[own].add(numbers);
      }
    }
  }
}

std::string Learner::packed() const {
  Packer packer;
  packer.put(tallies_.size());
  packer.put(training_rows_);
  for (const Tally& tally : tallies_) {
    packer.put_all(tally.field->column);
    packer.put(tally.field->type);
    packer.put(tally.has_origin);
    packer.put(tally.field->origin);
    packer.put_all(tally.moments);
    packer.put(tally.categories.size());
    for (const auto& [category, count] : tally.categories) {
      packer.put_all(category);
      packer.put(count);
    }
    for (const Sample& sample : tally.samples) sample.pack(packer);
  }
  constants_.pack(packer);
  group_scales_.pack(packer);
  return std::move(packer.bytes);
}

void Learner::merge(Unpacker& other, bool only_compare) {
  if (other.get<size_t>() != tallies_.size()) fail("the ranks' tables have different columns");
  const auto others_rows = other.get<int64_t>();
  if (!only_compare) training_rows_ += others_rows;
  for (Tally& tally : tallies_) {
    Field& field = *tally.field;
    const auto need = [&](bool agree) {
      if (!agree) fail("the ranks' tables differ in column `", field.column);
    };
    need(other.get_all<std::string>() == field.column && other.get<Type>() == field.type);
    const auto has_origin = other.get<bool>();
    const auto origin = other.get<int64_t>();
    if (!tally.has_origin) std::tie(tally.has_origin, field.origin) = std::tie(has_origin, origin);
    auto moments = other.get_all<std::vector<Moments>>();
    need(moments.size() == tally.moments.size());
    for (size_t i = 0; i < moments.size(); ++i) {
      moments[i].mean += field.shift_from(origin);
      only_compare ? need(are_alike(tally.moments[i], moments[i]))
                   : tally.moments[i].merge(moments[i]);
    }
    const auto categories = other.get<size_t>();
    need(!only_compare || categories == tally.categories.size());
    for (size_t i = 0; i < categories; ++i) {
      int64_t& count = tally.categories[other.get_all<std::string>()];
      const auto others = other.get<int64_t>();
      only_compare ? need(count > 0) : void(count += others);
    }
    for (Sample& sample : tally.samples) {
      Sample ignored;
      (only_compare ? ignored : sample).merge(other, field.shift_from(origin));
    }
    check_category_count(field, tally.categories.size(), tally.most_categories);
  }
  constants_.merge(other);
  if (!only_compare) group_scales_.merge(other);
}

void Learner::pool(const Communicator& peers, bool saw_same_rows) {
  if (peers.size == 1) return;
  const std::vector<std::string> all = peers.gather(packed());
  // Every rank merges in the same order, and so rounds alike.
  training_rows_ = 0;
  constants_.clear();
  group_scales_.clear();
  for (Tally& tally : tallies_) {
    tally.has_origin = false;
    std::ranges::fill(tally.moments, Moments());
    std::ranges::fill(tally.samples, Sample());
    tally.categories.clear();
  }
  for (size_t rank = 0; rank < all.size(); ++rank) {
    Unpacker other(all[rank]);
    merge(other, saw_same_rows && rank > 0);
  }
}

void Learner::finish_classes(Field& target) const {
  std::vector<std::string>& classes = target.categories;
  if (classes.empty()) fail("the target `", target.column, " has no value in the training rows");
  if (!encoding_.is_binary()) return;
  if (classes.size() == 1 && !is_text(target.type) && (classes[0] == "0" || classes[0] == "1")) {
    classes = {"0", "1"};
  }
  if (classes.size() == 2) return;
  fail("the loss needs two classes, and the training rows of the target `", target.column, " have ",
       classes.size());
}

Encoding Learner::finish() && {
  if (training_rows_ == 0) fail("no row is left to train on: each has weight 0 or lies in the gap");
  for (size_t i = 0; const Tally& tally : tallies_) {
    Field& field = *tally.field;
    finish_numbers(field, tally.moments, tally.samples);
    const bool is_feature = i++ < encoding_.features.size();
    if (is_feature && !field.is_standardised()) {
      for (const Moments& own : tally.moments) {
        field.moments.insert(field.moments.end(), {own.mean, own.deviation()});
      }
    }
    const int64_t least = is_feature ? encoding_.roles.mincount : 1;
    for (const auto& [category, count] : tally.categories) {
      if (count >= least) field.categories.push_back(category);
    }
    std::ranges::sort(field.categories, std::bind_front(category_precedes, field.type));
  }
  encoding_.training_rows = training_rows_;
  constants_.finish(encoding_.features);
  group_scales_.finish(encoding_);
  for (Field& target : encoding_.targets) {
    if (target.is_category()) finish_classes(target);
  }
  // With no positive mean there is a negative weight, which has its own error.
  if (encoding_.roles.weight && weight_.mean[0] > 0) encoding_.mean_weight = weight_.mean[0];
  return std::move(encoding_);
}

}  // namespace kiln::data
