// A large encoding would exceed the limits on a checkpoint's JSON. Its fields then record only the
// length of each list, and the items are concatenated in two tensors: the numbers as doubles, and
// the categories as null-terminated bytes.
#include "io/checkpoint/encoding_records.h"

#include "data/role_options.h"
#include "encoding/categories.h"
#include "io/checkpoint/option_records.h"

namespace kiln::io {
namespace {

// Text that is not UTF-8 takes a JSON value for each byte.
bool is_large(const data::Encoding& encoding) {
  size_t values = 0;
  for (const auto* fields : {&encoding.features, &encoding.targets}) {
    for (const data::Field& field : *fields) {
      values += 3 * field.mean.size() + field.percentiles.size() + field.group_scales.size() +
                field.moments.size();
      for (const std::string& category : field.categories) values += category.size() + 2;
    }
  }
  if (encoding.groups) {
    for (const std::string& name : encoding.groups->categories) values += name.size() + 2;
  }
  return values > max_json_values / 4;
}

// A reader of format 1 takes classes to be sorted, which those of a bound model may not be.
bool has_unsorted_classes(const data::Field& target) {
  return !std::ranges::is_sorted(target.categories,
                                 std::bind_front(data::category_precedes, target.type));
}

bool is_method_of_format_1(const data::Field& field) {
  return field.method <= data::Method::change || field.is_calendar() || field.is_category();
}

class ListRecorder {
 public:
  explicit ListRecorder(bool packs) : packs_(packs) {}

  Json add(const std::vector<double>& numbers) {
    if (!packs_) return record_each(numbers, number_to_json);
    numbers_.insert(numbers_.end(), numbers.begin(), numbers.end());
    return numbers.size();
  }

  Json add(const std::vector<std::string>& names) {
    if (!packs_) return record_each(names, text_to_json);
    for (const std::string& name : names) (names_ += name) += '\0';
    return names.size();
  }

  void finish(Json& record, TensorRecorder& tensors) {
    if (!packs_) return;
    tensors.need_version(2);
    record["numbers"] = tensors.add("fit.numbers", at::tensor(numbers_, at::kDouble));
    record["names"] = tensors.add(
        "fit.names", at::from_blob(names_.data(), {std::ssize(names_)}, at::kByte).clone());
  }

 private:
  const bool packs_;
  std::vector<double> numbers_;
  std::string names_;
};

class ListLoader {
 public:
  ListLoader(const Json& record, TensorLoader& tensors)
      : held_numbers_(packed(record, "numbers", at::kDouble, tensors)),
        held_names_(packed(record, "names", at::kByte, tensors)),
        numbers_(held_numbers_.const_data_ptr<double>(), held_numbers_.numel()),
        names_(static_cast<const char*>(held_names_.const_data_ptr()), held_names_.numel()) {}

  std::vector<double> numbers(const Json& field, const char* key) {
    if (member_of(field, key).is_array()) return load_each(field, key, number_from_json);
    const size_t count = length(field[key], numbers_.size());
    const std::span<const double> own =
        std::exchange(numbers_, numbers_.subspan(count)).first(count);
    return {own.begin(), own.end()};
  }

  std::vector<std::string> names(const Json& field, const char* key) {
    if (member_of(field, key).is_array()) return load_each(field, key, symbol_from_json);
    std::vector<std::string> own;
    for (size_t left = length(field[key], names_.size()); left > 0; --left) {
      const size_t end = names_.find('\0');
      if (end == std::string_view::npos) fail("the encoding has too few categories");
      own.emplace_back(names_.substr(0, end));
      names_.remove_prefix(end + 1);
    }
    return own;
  }

 private:
  static Tensor packed(const Json& record, const char* key, at::ScalarType type,
                       TensorLoader& tensors) {
    if (!record.contains(key)) return at::empty({0}, type);
    const Tensor items = tensors.get(record[key]);
    if (!items.defined() || items.is_sparse() || items.scalar_type() != type) {
      fail("the ", key, " of the encoding are of the wrong type");
    }
    return items.contiguous();
  }

  static size_t length(const Json& value, size_t most) {
    const int64_t count = integer_from_json(value);
    if (count < 0 || std::cmp_greater(count, most)) fail("a list of the encoding is cut short");
    return count;
  }

  const Tensor held_numbers_, held_names_;
  // The items that have not yet been read.
  std::span<const double> numbers_;
  std::string_view names_;
};

Json record_field(const data::Field& field, ListRecorder& lists) {
  Json record{{"column", text_to_json(field.column)},
              {"type", data::type_name(field.type)},
              {"width", field.width},
              {"encoding", data::method_name(field.method)},
              {"origin", field.origin},
              {"mean", lists.add(field.mean)},
              {"deviation", lists.add(field.deviation)},
              {"categories", lists.add(field.categories)}};
  if (!field.constants.empty()) record["constants"] = lists.add(field.constants);
  if (field.constant_code) record["constantcode"] = *field.constant_code;
  if (!field.percentiles.empty()) record["percentiles"] = lists.add(field.percentiles);
  if (!field.group_scales.empty()) record["groupscales"] = lists.add(field.group_scales);
  if (!field.moments.empty()) record["moments"] = lists.add(field.moments);
  return record;
}

data::Field load_field(const Json& record, ListLoader& lists) {
  data::Field field{.column = symbol_from_json(member_of(record, "column")),
                    .type = data::type_named(symbol_from_json(member_of(record, "type"))),
                    .width = integer_from_json(member_of(record, "width")),
                    .method = data::method_named(symbol_from_json(member_of(record, "encoding"))),
                    .origin = integer_from_json(member_of(record, "origin")),
                    .mean = lists.numbers(record, "mean"),
                    .deviation = lists.numbers(record, "deviation"),
                    .categories = lists.names(record, "categories")};
  if (record.contains("constants")) field.constants = lists.numbers(record, "constants");
  if (record.contains("constantcode")) {
    // Encoding::check refuses what is out of range.
    field.constant_code =
        std::clamp<int64_t>(integer_from_json(record["constantcode"]), -1, INT32_MAX);
  }
  if (record.contains("percentiles")) field.percentiles = lists.numbers(record, "percentiles");
  if (record.contains("groupscales")) field.group_scales = lists.numbers(record, "groupscales");
  if (record.contains("moments")) field.moments = lists.numbers(record, "moments");
  return field;
}

}  // namespace

Json record_encoding(const data::Encoding& encoding, TensorRecorder& tensors) {
  ListRecorder lists(is_large(encoding));
  const auto field = [&](const data::Field& each) { return record_field(each, lists); };
  Json record{{"roles", record_later_options_if_set(data::roles_signature(), encoding.roles,
                                                    "scaleby", tensors)},
              {"features", record_each(encoding.features, field)},
              {"targets", record_each(encoding.targets, field)},
              {"output", data::output_name(encoding.output)},
              {"meanweight", number_to_json(encoding.mean_weight)},
              {"rows", encoding.training_rows}};
  if (encoding.groups) record["groups"] = field(*encoding.groups);
  if (!encoding.quantiles.empty()) record["quantiles"] = lists.add(encoding.quantiles);
  lists.finish(record, tensors);
  const bool has_odd_names = record["roles"].value("encode", Json()).contains("$entries");
  if (has_odd_names || std::ranges::any_of(encoding.features, &data::Field::has_constants) ||
      std::ranges::any_of(encoding.targets, has_unsorted_classes) ||
      !std::ranges::all_of(encoding.features, is_method_of_format_1) ||
      !std::ranges::all_of(encoding.targets, is_method_of_format_1) || !encoding.results.empty()) {
    tensors.need_version(2);
  }
  return record;
}

data::Encoding load_encoding(const Json& record, TensorLoader& tensors) {
  ListLoader lists(record, tensors);
  const auto field = [&](const Json& each) { return load_field(each, lists); };
  data::Encoding encoding{
      std::any_cast<data::Roles>(load_options(data::roles_signature(), member_of(record, "roles"))),
      load_each(record, "features", field), load_each(record, "targets", field),
      data::output_named(symbol_from_json(member_of(record, "output"))),
      number_from_json(member_of(record, "meanweight"))};
  if (record.contains("rows")) encoding.training_rows = integer_from_json(record["rows"]);
  if (record.contains("groups")) encoding.groups = field(record["groups"]);
  if (record.contains("quantiles")) encoding.quantiles = lists.numbers(record, "quantiles");
  encoding.check();
  encoding.name_results();
  return encoding;
}

}  // namespace kiln::io
