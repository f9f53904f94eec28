#include "io/onnx_export/model.h"

#include <charconv>
#include <map>
#include <numbers>
#include <numeric>
#include <set>

#include "base/json.h"
#include "encoding/layout.h"
#include "io/onnx_export/network.h"

namespace kiln::io {
namespace {

using data::Field;
using data::Method;

bool has_fractions(data::Type type) {
  return data::is_floating(type) || type == data::Type::datetime;
}

OnnxWriter::Type onnx_type_for(data::Type type) {
  if (data::is_text(type)) return OnnxWriter::string;
  if (type == data::Type::real) return OnnxWriter::real;
  return has_fractions(type) ? OnnxWriter::float64 : OnnxWriter::int64;
}

template <class Number>
std::vector<Number> category_values(const Field& field) {
  std::vector<Number> values;
  for (const std::string& name : field.categories) {
    std::from_chars(name.data(), name.data() + name.size(), values.emplace_back());
  }
  return values;
}

// Within this class, a column has the shape batch x rows x items.
class ModelWriter {
 public:
  using Name = OnnxWriter::Name;

  explicit ModelWriter(const data::Encoding& encoding)
      : encoding_(encoding),
        steps_(encoding.roles.window.value_or(1)),
        rows_(steps_ + std::ranges::any_of(encoding.features, &Field::takes_change)) {
    const std::string& nulls = encoding.roles.nulls;
    if (nulls == "fill" || (nulls == "mean" && rows_ > steps_)) {
      fail("nulls of `", nulls, nulls == "fill" ? "" : " with the encoding change or logreturn",
           " looks back without limit, which ONNX cannot express");
    }
  }

  std::string write(const graph::Graph& network) {
    for (const Field& field : encoding_.features) add_column(field);
    if (encoding_.groups) add_column(*encoding_.groups);
    std::vector<Name> floats, indices;
    for (const data::FeatureLayout& feature : data::InputLayout(encoding_).features) {
      const Field& field = *feature.field;
      if (field.method == Method::index) {
        indices.push_back(onnx_.op("Add", {codes(field), whole(feature.first_code)}));
      } else if (field.method == Method::onehot) {
        const Name slots = onnx_.constant(at::arange(field.codes(), at::kLong));
        floats.push_back(onnx_.cast(onnx_.op("Equal", {codes(field), slots}), OnnxWriter::real));
      } else {
        floats.push_back(onnx_.cast(scaled(field), OnnxWriter::real));
      }
    }
    std::vector<Name> inputs;
    for (const auto* parts : {&floats, &indices}) {
      if (!parts->empty()) inputs.push_back(onnx_.reshaped(onnx_.joined(*parts, 2), {0, -1}));
    }
    const Name outputs = onnx_.cast(write_network(onnx_, network, inputs), OnnxWriter::float64);
    if (encoding_.output == data::Output::free) {
      decode_numbers(encoding_.results.front(), outputs);
      return onnx_.finish();
    }
    auto result = encoding_.results.begin();
    for (int64_t first = 0; const Field& target : encoding_.targets) {
      const int64_t start = std::exchange(first, first + encoding_.outputs(target));
      const Name own = onnx_.sliced(outputs, 1, start, first);
      if (encoding_.predicts_distribution()) {
        decode_spread(target, own, result);
      } else {
        target.is_category() ? decode_class(target, own) : decode_numbers(target, own);
      }
    }
    return onnx_.finish();
  }

 private:
  Name whole(int64_t value) { return onnx_.scalar(value, at::kLong); }
  Name number(double value) { return onnx_.scalar(value, at::kDouble); }
  Name numbers(const std::vector<double>& values) {
    return onnx_.constant(at::tensor(values, at::kDouble));
  }
  Name as_number(const Name& x) { return onnx_.cast(x, OnnxWriter::float64); }
  Name in_window(const Name& x) { return onnx_.sliced(x, 1, rows_ - steps_, rows_); }

  void add_column(const Field& field) {
    if (columns_.contains(field.column)) return;
    if (!is_utf8(field.column)) fail("ONNX needs names in UTF-8, and `", field.column, " is not");
    OnnxWriter::Longs sizes;
    if (encoding_.roles.window || rows_ > 1) sizes.push_back(rows_);
    if (field.width > 0) sizes.push_back(field.width);
    columns_[field.column] = onnx_.input(field.column, onnx_type_for(field.type), sizes);
  }

  Name column(const Field& field) { return onnx_.reshaped(columns_[field.column], {0, rows_, -1}); }

  Name codes(const Field& field) {
    OnnxWriter::Longs all(field.categories.size());
    std::iota(all.begin(), all.end(), 1);
    Name x = column(field);
    OnnxWriter::Attribute keys{"keys_strings", field.categories};
    if (has_fractions(field.type)) {
      const std::vector<float> values = category_values<float>(field);
      if (std::set(values.begin(), values.end()).size() < values.size()) {
        fail("ONNX holds categories as reals, in which two of `", field.column, " are the same");
      }
      keys = {"keys_floats", values};
      x = onnx_.cast(x, OnnxWriter::real);
    } else if (!data::is_text(field.type)) {
      keys = {"keys_int64s", category_values<int64_t>(field)};
    }
    if (field.constant_code || all.empty()) {
      return in_window(
          onnx_.op("Expand", {whole(field.constant_code.value_or(0)), onnx_.op("Shape", {x})}));
    }
    return in_window(onnx_.op("LabelEncoder", {x},
                              {keys, {"values_int64s", all}, {"default_int64", int64_t{0}}}));
  }

  Name is_null_or_infinite(const Field& field, const Name& x) {
    if (has_fractions(field.type)) {
      return onnx_.op("Not",
                      {onnx_.op("Less", {onnx_.op("Abs", {as_number(x)}), number(HUGE_VAL)})});
    }
    return onnx_.op("Or", {onnx_.op("Less", {x, whole(1 - INT64_MAX)}),
                           onnx_.op("Equal", {x, whole(INT64_MAX)})});
  }

  Name calendar(const Field& field, Name ticks) {
    if (field.type == data::Type::datetime) {
      ticks = onnx_.cast(onnx_.op("Round", {onnx_.op("Mul", {ticks, number(864e5)})}),
                         OnnxWriter::int64);
    }
    const int64_t in_day = data::tick_length(data::Type::date) / data::tick_length(field.type);
    if (field.method == Method::timeofday) {
      const Name angle =
          onnx_.op("Mul", {as_number(onnx_.op("Mod", {ticks, whole(in_day)})),
                           number(2 * std::numbers::pi / static_cast<double>(in_day))});
      const Name quarter_turn_ahead = onnx_.op("Add", {angle, numbers({0, std::numbers::pi / 2})});
      return onnx_.op("Sin", {quarter_turn_ahead});
    }
    // Day 0 was a Saturday, and the slots start from Monday.
    const Name day = onnx_.op("Div", {onnx_.op("Mod", {ticks, whole(7 * in_day)}), whole(in_day)});
    return as_number(onnx_.op("Equal", {day, onnx_.longs({2, 3, 4, 5, 6, 0, 1})}));
  }

  // x is batch x steps x items. An unknown group gives NaN.
  Name within_groups(const Field& field, const Name& x, const Field& groups) {
    const Tensor known = at::tensor(field.group_scales, at::kDouble).view({-1, field.numbers(), 2});
    const Tensor scales = at::constant_pad_nd(known, {0, 0, 0, 0, 1, 0}, NAN);
    const Name group = onnx_.reshaped(codes(groups), {0, steps_});
    const auto part = [&](int64_t which) {
      return onnx_.op("Gather", {onnx_.constant(scales.select(2, which)), group});
    };
    return onnx_.op("Mul", {onnx_.op("Sub", {x, part(0)}), part(1)});
  }

  // Each interval between two percentiles adds the fraction of it that lies below x, or a half if
  // it has zero length and x is on it.
  Name rank(const Field& field, const Name& x) {
    const Tensor all = at::tensor(field.percentiles, at::kDouble).view({field.numbers(), -1});
    const Tensor lengths = all.diff();
    const Name past = onnx_.op("Sub", {onnx_.op("Unsqueeze", {x, onnx_.longs({3})}),
                                       onnx_.constant(all.narrow(1, 0, lengths.size(1)))});
    const Name share = onnx_.op("Div", {past, onnx_.constant(at::where(lengths > 0, lengths, 1))});
    const Name of_tie =
        onnx_.op("Mul", {onnx_.op("Add", {onnx_.op("Sign", {past}), number(1)}), number(0.5)});
    const Name shares =
        onnx_.op("Where", {onnx_.op("Greater", {onnx_.constant(lengths), number(0)}),
                           onnx_.op("Clip", {share, number(0), number(1)}), of_tie});
    return onnx_.op("ReduceMean", {shares},
                    {{"axes", OnnxWriter::Longs{3}}, {"keepdims", int64_t{0}}});
  }

  // As Field::encoded.
  Name encoded(const Field& field, Name x) {
    if (field.method == Method::quantile) return rank(field, x);
    std::vector<double> centres(field.mean.size());
    for (size_t i = 0; i < centres.size(); ++i) centres[i] = field.centre(i);
    x = onnx_.op("Div", {onnx_.op("Sub", {x, numbers(centres)}), numbers(field.deviation)});
    if (field.method != Method::robust) return x;
    x = onnx_.op("Clip", {x, number(-1e100), number(1e100)});
    const Name near = onnx_.op("Div", {x, number(Field::robust_limit)});
    return onnx_.op(
        "Div",
        {x, onnx_.op("Sqrt", {onnx_.op("Add", {number(1), onnx_.op("Mul", {near, near})})})});
  }

  Name scaled(const Field& field) {
    const Name given = column(field);
    Name is_unknown = is_null_or_infinite(field, given);
    Name x = has_fractions(field.type) || field.takes_log() ? as_number(given) : given;
    if (field.takes_log()) {
      is_unknown = onnx_.op("Or", {is_unknown, onnx_.op("LessOrEqual", {x, number(0)})});
      x = onnx_.op("Log", {x});
    }
    if (field.method == Method::isnull) {
      x = as_number(is_unknown);
    } else if (field.is_calendar()) {
      x = calendar(field, x);
    } else if (field.takes_change()) {
      x = as_number(onnx_.op("Sub", {in_window(x), onnx_.sliced(x, 1, 0, steps_)}));
    } else if (!has_fractions(field.type) && !field.takes_log()) {
      x = as_number(onnx_.op("Sub", {x, whole(field.origin)}));
    }
    if (!field.takes_change()) x = in_window(x);
    if (const auto& groups = encoding_.groups; groups && field.method == Method::withingroup) {
      x = within_groups(field, x, *groups);
      is_unknown =
          onnx_.op("Or", {in_window(is_unknown), onnx_.op("Not", {onnx_.op("Equal", {x, x})})});
    }
    if (field.method == Method::isnull) {
      // The result of isnull is never null.
    } else if (encoding_.roles.nulls == "mean") {
      x = onnx_.op("Where", {is_unknown, numbers(field.mean), x});
    } else {
      flaws_.push_back(onnx_.reshaped(onnx_.cast(is_unknown, OnnxWriter::real), {0, -1}));
    }
    if (!field.constants.empty()) {
      const Name held = numbers(field.constants);
      x = onnx_.op("Where", {onnx_.op("Equal", {held, held}), held, x});
    }
    return encoded(field, x);
  }

  // `x` is batch x items. A row that has a null feature gives `null` instead.
  Name unless_null(const Name& x, const Name& null) {
    if (flaws_.empty()) return x;
    const Name any =
        onnx_.op("ReduceMax", {onnx_.joined(flaws_, 1)}, {{"axes", OnnxWriter::Longs{1}}});
    return onnx_.op("Where", {onnx_.cast(any, OnnxWriter::boolean), null, x});
  }

  Name sigmoid(const Name& logit) {
    const Name odds_against = onnx_.op("Exp", {onnx_.op("Neg", {logit})});
    return onnx_.op("Div", {number(1), onnx_.op("Add", {number(1), odds_against})});
  }

  void add_output(const std::string& name, const Name& x, OnnxWriter::Type type, int64_t width) {
    if (!is_utf8(name)) fail("ONNX needs names in UTF-8, and `", name, " is not");
    width > 0 ? onnx_.output(name, x, type, {width})
              : onnx_.output(name, onnx_.reshaped(x, {-1}), type, {});
  }

  void decode_numbers(const Field& target, Name x) {
    if (encoding_.output == data::Output::log_value) x = onnx_.op("Exp", {x});
    if (encoding_.output == data::Output::logit) x = sigmoid(x);
    if (target.is_scaled()) {
      x = onnx_.op("Add", {onnx_.op("Mul", {x, numbers(target.deviation)}), numbers(target.mean)});
    }
    if (target.takes_log()) x = onnx_.op("Exp", {x});
    if (!data::is_temporal(target.type) || has_fractions(target.type)) {
      x = onnx_.op("Add", {x, number(static_cast<double>(target.origin))});
      return add_output(target.column, unless_null(x, number(NAN)), OnnxWriter::float64,
                        target.width);
    }
    x = onnx_.op("Add",
                 {onnx_.cast(onnx_.op("Round", {x}), OnnxWriter::int64), whole(target.origin)});
    add_output(target.column, unless_null(x, whole(INT64_MIN)), OnnxWriter::int64, target.width);
  }

  // `result` is the first of the target's columns among the encoding's results, and moves on.
  void decode_spread(const Field& target, const Name& outputs,
                     std::vector<Field>::const_iterator& result) {
    const int64_t each = encoding_.outputs_per_number();
    const bool is_gaussian = encoding_.output == data::Output::gaussian;
    Name all = onnx_.reshaped(outputs, {-1, target.numbers(), each});
    if (!is_gaussian) {
      // TopK sorts. The outputs were reals, which every runtime takes.
      all = as_number(onnx_.op("TopK", {onnx_.cast(all, OnnxWriter::real), onnx_.longs({each})},
                               {{"largest", int64_t{0}}}));
    }
    for (int64_t i = 0; i < each; ++i) {
      Name x = onnx_.reshaped(onnx_.sliced(all, 2, i, i + 1), {-1, target.numbers()});
      if (is_gaussian && i == 1)
        x = onnx_.op("Mul", {onnx_.op("Exp", {x}), numbers(target.deviation)});
      decode_numbers(*result++, x);
    }
  }

  void decode_class(const Field& target, const Name& scores) {
    Name shares = onnx_.op("Softmax", {scores});
    if (encoding_.is_binary()) {
      const Name yes = encoding_.output == data::Output::logit ? sigmoid(scores) : scores;
      shares = onnx_.joined({onnx_.op("Sub", {number(1), yes}), yes}, 1);
    }
    // A null is one more label, after the classes.
    const int64_t count = std::ssize(target.categories);
    const Name position =
        unless_null(onnx_.op("ArgMax", {shares}, {{"axis", int64_t{1}}}), whole(count));
    const auto labels = [&](auto values, auto null) {
      values.push_back(null);
      return values;
    };
    const OnnxWriter::Type type =
        has_fractions(target.type) ? OnnxWriter::float64 : onnx_type_for(target.type);
    const Name all = type == OnnxWriter::string ? onnx_.constant(labels(target.categories, ""))
                     : type == OnnxWriter::float64
                         ? numbers(labels(category_values<double>(target), NAN))
                         : onnx_.longs(labels(category_values<int64_t>(target), INT64_MIN));
    add_output(target.column, onnx_.op("Gather", {all, position}), type, 0);
    add_output(target.column + "_probabilities", unless_null(shares, number(NAN)),
               OnnxWriter::float64, count);
  }

  const data::Encoding& encoding_;
  const int64_t steps_;  // that the network takes
  const int64_t rows_;   // of each column, with one more for a change to be taken from
  OnnxWriter onnx_;
  std::map<std::string, Name> columns_;
  std::vector<Name> flaws_;  // each is batch x items, and 1 where a feature is null
};

}  // namespace

void export_onnx(const Path& path, const data::Encoding& encoding, const graph::Graph& network) {
  const std::string bytes = ModelWriter(encoding).write(network);
  check_size_limit(path, bytes.size());
  Replacement file(path);
  file.write(0, bytes);
  file.commit();
}

}  // namespace kiln::io
