#include "score_api/predictions.h"

#include <charconv>
#include <unordered_set>

#include "encoding/categories.h"
#include "runtime/lease.h"

namespace kiln::api {
namespace {

using data::Type;

// Every `stride`th number.
struct Strided {
  double operator[](int64_t index) const { return first[index * stride]; }

  const double* first;
  int64_t stride;
};

// A list of this type, whose items `fill` is given to write.
template <class Fill>
k::Value filled_list(Type type, int64_t count, Fill fill) {
  k::Value list = k::simple_list(static_cast<int>(type), count);
  data::with_items({.type = type, .items = list.view().data()},
                   [&]<class Item>(const Item* items) { fill(const_cast<Item*>(items)); });
  return list;
}

template <class Item>
Item null_item() {
  return std::is_floating_point_v<Item> ? std::numeric_limits<Item>::quiet_NaN()
                                        : std::numeric_limits<Item>::min();
}

// A temporal prediction is rounded. Any other is a float, since it may fall between integers.
k::Value numbers_to_q(const data::Field& target, Strided values, int64_t count) {
  const bool keeps_type = data::is_temporal(target.type) || target.type == Type::real;
  return filled_list(keeps_type ? target.type : Type::float64, count, [&]<class Item>(Item* items) {
    for (int64_t i = 0; i < count; ++i) {
      if constexpr (std::is_floating_point_v<Item>) {
        items[i] = static_cast<Item>(static_cast<double>(target.origin) + values[i]);
      } else {
        constexpr long double infinity = std::numeric_limits<Item>::max();
        const long double value = std::round(static_cast<long double>(target.origin) + values[i]);
        items[i] = std::isnan(value) ? null_item<Item>()
                                     : static_cast<Item>(std::clamp(value, -infinity, infinity));
      }
    }
  });
}

template <class Item>
Item class_item(Type type, const std::string& name) {
  Item item{};
  if (type == Type::symbol)
    return static_cast<Item>(reinterpret_cast<intptr_t>(kdb::ss(name.c_str())));
  if (type == Type::character) return name.empty() ? ' ' : name.front();
  if (name.empty()) return null_item<Item>();
  std::from_chars(name.data(), name.data() + name.size(), item);
  return item;
}

k::Value classes_to_q(const data::Field& target, bool has_gaps, Strided positions, int64_t count) {
  const bool lacks_null = target.type == Type::boolean || target.type == Type::byte;
  const Type type = lacks_null && has_gaps ? Type::int16 : target.type;
  return filled_list(type, count, [&]<class Item>(Item* items) {
    // A type of its own gets its own thread-local vector, apart from any that the caller is using.
    struct Class {
      Item item;
    };
    // Naming every class at once pays only if there are more rows than classes.
    const size_t named = count > std::ssize(target.categories) ? target.categories.size() : 0;
    runtime::ScratchVector<Class> classes(named);
    for (size_t i = 0; i < named; ++i) {
      classes.data()[i].item = class_item<Item>(type, target.categories[i]);
    }
    const auto item_at = [&](size_t position) {
      return position < named ? classes.data()[position].item
                              : class_item<Item>(type, target.categories.at(position));
    };
    const Item null = class_item<Item>(type, "");
    for (int64_t i = 0; i < count; ++i) {
      if (std::isnan(positions[i]) && lacks_null && !has_gaps) {
        fail("the network gives a null for row ", i, ", which a ", data::type_name(type),
             " cannot hold");
      }
      items[i] = std::isnan(positions[i]) ? null : item_at(static_cast<size_t>(positions[i]));
    }
  });
}

k::Value cells_to_q(const data::Field& target, Strided values, int64_t rows) {
  if (target.width == 0) return numbers_to_q(target, values, rows);
  k::List cells;
  for (int64_t row = 0; row < rows; ++row) {
    cells.add(numbers_to_q(target, {values.first + row * values.stride, 1}, target.width));
  }
  return std::move(cells).general();
}

// The columns of a result, which is a table unless it is one column that needs no name.
class ResultColumns {
 public:
  void add(std::string name, k::Value column) {
    names_.push_back(std::move(name));
    columns_.push_back(std::move(column));
  }

  // A repeated name gets the first suffix of _2, _3, .. that makes it unique.
  void make_names_distinct() {
    std::unordered_set<std::string> taken(names_.begin(), names_.end());
    if (taken.size() == names_.size()) return;
    std::unordered_set<std::string> seen;
    for (std::string& name : names_) {
      if (seen.insert(name).second) continue;
      int copy = 2;
      while (!taken.insert(text(name, '_', copy)).second) ++copy;
      name = text(name, '_', copy);
    }
  }

  k::Value finish(bool as_table) && {
    if (!as_table && columns_.size() == 1) return std::move(columns_.front());
    k::List columns;
    for (k::Value& column : columns_) columns.add(std::move(column));
    k::Value named = k::dictionary(k::symbols(names_), std::move(columns).general());
    return k::Value::adopt(kdb::xT(std::move(named).release()));
  }

 private:
  std::vector<std::string> names_;
  std::vector<k::Value> columns_;
};

k::Value field_to_q(const data::Field& field, bool has_gaps, Strided values, int64_t rows) {
  return field.is_category() ? classes_to_q(field, has_gaps, values, rows)
                             : cells_to_q(field, values, rows);
}

k::Value fields_to_table(const std::vector<data::Field>& fields, bool has_gaps,
                         std::span<const double> values, int64_t rows) {
  Strided next{values.data(), rows == 0 ? 0 : std::ssize(values) / rows};
  ResultColumns result;
  for (const data::Field& field : fields) {
    result.add(field.column, field_to_q(field, has_gaps, next, rows));
    if (rows > 0) next.first += std::max<int64_t>(field.width, 1);
  }
  return std::move(result).finish(true);
}

}  // namespace

k::Value columns_to_q(const std::vector<data::Field>& fields, bool has_gaps,
                      std::span<const double> values, int64_t rows) {
  if (fields.size() > 1) return fields_to_table(fields, has_gaps, values, rows);
  return field_to_q(fields.front(), has_gaps,
                    {values.data(), rows == 0 ? 0 : std::ssize(values) / rows}, rows);
}

k::Value table_to_q(const std::vector<data::Field>& fields, std::span<const double> values,
                    int64_t rows) {
  return fields_to_table(fields, false, values, rows);
}

k::Value predictions_to_q(const data::Encoding& encoding, std::span<const double> values,
                          int64_t rows) {
  return columns_to_q(encoding.predicted(), encoding.leaves_gaps(), values, rows);
}

k::Value probabilities_to_q(const data::Encoding& encoding, std::span<const double> values,
                            int64_t rows) {
  Strided next{values.data(), encoding.output_width()};
  ResultColumns result;
  bool names_classes = false;
  for (const data::Field& target : encoding.targets) {
    const std::string prefix = encoding.targets.size() > 1 ? target.column + "_" : "";
    if (encoding.is_binary() && !data::is_text(target.type)) {
      result.add(target.column, cells_to_q({.width = target.width}, next, rows));
    } else if (encoding.is_binary()) {
      result.add(prefix + target.categories[0], filled_list(Type::float64, rows, [&](auto* items) {
                   for (int64_t row = 0; row < rows; ++row) items[row] = 1 - next[row];
                 }));
      result.add(prefix + target.categories[1], numbers_to_q({}, next, rows));
    } else {
      for (size_t i = 0; i < target.categories.size(); ++i) {
        const Strided own{rows > 0 ? next.first + i : next.first, next.stride};
        result.add(prefix + data::category_label(target.type, target.categories[i]),
                   numbers_to_q({}, own, rows));
      }
      names_classes = true;
    }
    if (rows > 0) next.first += encoding.outputs(target);
  }
  // One target's classes have distinct names, except for datetimes within a millisecond.
  if (encoding.targets.size() > 1 || encoding.targets.front().type == Type::datetime) {
    result.make_names_distinct();
  }
  return std::move(result).finish(names_classes);
}

}  // namespace kiln::api
