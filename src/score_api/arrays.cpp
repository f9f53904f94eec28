// Scoring a module that was not fitted to a table: arrays in, and reals out.
#include <ranges>

#include "score_api/scoring.h"

#include "encoding/cells.h"
#include "os/memory.h"

namespace kiln::api {
namespace {

using Sizes = std::span<const int64_t>;

// The depth of nesting, following first items.
size_t depth_of_first(View x) {
  constexpr size_t most_dimensions = 64;
  size_t depth = 0;
  for (; x.is_general_list() && x.count() > 0 && depth <= most_dimensions; x = x.child(0)) ++depth;
  return depth + (x.is_list() ? 1 : 0);
}

class InputReader {
 public:
  InputReader(args::Objects& objects, const plan::Scoring& scoring, size_t port)
      : objects_(objects),
        port_(scoring.network().interface.inputs[port]),
        allows_nulls_(scoring.setup().skips) {}

  // One input, as nested lists.
  float* read(View input, Sizes size, float* target) const {
    if (size.empty()) {
      if (!input.is_atom()) refuse(input);
      return convert(input, 0, 1, target);
    }
    if (!input.is_list() || input.count() != size[0] || (input.is_simple_list() && size.size() > 1))
      refuse(input);
    if (input.is_simple_list()) return convert(input, 0, size[0], target);
    for (int64_t i = 0; i < size[0]; ++i) target = read(input.child(i), size.subspan(1), target);
    return target;
  }

  // One of a list of inputs.
  void read_item(View inputs, int64_t index, float* target) const {
    if (inputs.is_general_list()) {
      read(inputs.child(index), port_.size, target);
    } else {
      convert(inputs, index, 1, target);
    }
  }

  // Whether this is a list of inputs, and not one.
  bool is_many(View x) const {
    if (x.is_simple_list()) return port_.size.empty();
    return x.is_general_list() && (x.count() == 0 || depth_of_first(x) > port_.size.size());
  }

  float* convert(View numbers, int64_t first, int64_t count, float* target) const {
    if (numbers.type() == k::type::real && !port_.is_index) {
      return std::copy_n(kdb::items<float>(numbers.raw()) + first, count, target);
    }
    if (numbers.type() == k::type::list || std::abs(numbers.type()) > k::type::float64)
      refuse(numbers);
    const data::Column column{.type = static_cast<data::Type>(std::abs(numbers.type())),
                              .items = numbers.data()};
    if (!data::is_number(column.type) || (port_.is_index && data::is_floating(column.type)))
      refuse(numbers);
    data::with_items(column, [&](const auto* items) {
      for (const auto item : std::span(items + first, count)) {
        const double number = data::number_as_is(item);
        if (port_.is_index && !(std::abs(number) <= INT32_MAX)) {
          if (!allows_nulls_ || std::isfinite(number)) fail("an index is null or too large");
          *target++ = std::bit_cast<float>(plan::Scoring::null_index);
          continue;
        }
        *target++ = port_.is_index ? std::bit_cast<float>(static_cast<int32_t>(number))
                                   : static_cast<float>(number);
      }
    });
    return target;
  }

  [[noreturn]] void refuse(View part) const {
    fail(port_.name.empty() ? "an input" : "the input `" + port_.name, " must be ",
         sizes_text(port_.size), port_.is_index ? " longs" : " numbers", ", and this has ",
         objects_.describe(part));
  }

 private:
  args::Objects& objects_;
  const plan::Port& port_;
  const bool allows_nulls_;
};

// Null `numbers` give nulls.
Value array_of_size(Sizes size, bool is_index, const float* numbers) {
  if (size.size() > 1) {
    const int64_t stride = std::reduce(size.begin() + 1, size.end(), int64_t{1}, std::multiplies());
    k::List list;
    for (int64_t i = 0; i < size[0]; ++i) {
      list.add(array_of_size(size.subspan(1), is_index, numbers ? numbers + i * stride : nullptr));
    }
    return std::move(list).general();
  }
  if (is_index) {
    std::vector<int64_t> longs(size.empty() ? 1 : size[0], kdb::null_long);
    if (numbers)
      std::copy_n(reinterpret_cast<const int32_t*>(numbers), longs.size(), longs.begin());
    return size.empty() ? k::integer(longs[0]) : k::integers(longs);
  }
  if (size.empty()) return Value::adopt(kdb::ke(numbers ? *numbers : NAN));
  Value list = k::simple_list(k::type::real, size[0], numbers);
  if (!numbers) std::fill_n(kdb::items<float>(list.view().raw()), size[0], NAN);
  return list;
}

using Read = FunctionRef<void(int64_t, size_t, float*)>;

// Several outputs are a dictionary by name.
Value score_one(plan::Scoring& scoring, Read read) {
  const std::vector<plan::Port>& outputs = scoring.network().interface.outputs;
  std::optional<Value> result;
  std::optional<k::Dictionary> named;
  if (outputs.size() > 1) named.emplace();
  scoring.score_arrays(1, read, [&](size_t port, const float* values) {
    Value array = array_of_size(outputs[port].size, outputs[port].is_index, values);
    named ? void(named->add(outputs[port].name, std::move(array)))
          : void(result = std::move(array));
  });
  if (named) return std::move(*named).finish();
  return result ? std::move(*result) : k::null();
}

// Several outputs are the columns of a table.
Value score_many(plan::Scoring& scoring, int64_t count, Read read) {
  const std::vector<plan::Port>& outputs = scoring.network().interface.outputs;
  const auto type_of = [](const plan::Port& output) -> int {
    return !output.size.empty() ? k::type::list : output.is_index ? k::type::int64 : k::type::real;
  };
  for (const plan::Port& output : outputs) {
    check_fits_in_memory(4 * static_cast<double>(count) * static_cast<double>(output.count() + 16),
                         "the result");
  }
  k::List results;
  std::optional<k::Table> table;
  if (outputs.size() > 1) {
    std::vector<k::Table::Column> columns;
    columns.reserve(outputs.size());
    for (const plan::Port& output : outputs) columns.push_back({output.name, type_of(output)});
    table.emplace(std::move(columns));
  }
  scoring.score_arrays(count, read, [&](size_t port, const float* values) {
    Value array = array_of_size(outputs[port].size, outputs[port].is_index, values);
    table ? void(table->add(std::move(array))) : void(results.add(std::move(array)));
  });
  return table ? std::move(*table).finish() : std::move(results).collapsed(type_of(outputs[0]));
}

// The columns, in order, are the numbers of an input.
Value score_numeric_table(plan::Scoring& scoring, const InputReader& reader, View table) {
  const View columns = k::columns_of(table);
  const std::vector<int64_t>& size = scoring.network().interface.inputs[0].size;
  if (size != std::vector{columns.count()}) {
    fail("an input must be ", sizes_text(size), " numbers, and the table has ",
         counted(columns.count(), "column"));
  }
  return score_many(scoring, columns.child(0).count(), [&](int64_t row, size_t, float* target) {
    for (int64_t i = 0; i < columns.count(); ++i) {
      if (columns.child(i).count() != columns.child(0).count()) reader.refuse(columns.child(i));
      target = reader.convert(columns.child(i), row, 1, target);
    }
  });
}

// A list with an item for each port, or a dictionary or a table that has their names.
Value score_several_ports(args::Objects& objects, plan::Scoring& scoring, View x) {
  const std::vector<plan::Port>& ports = scoring.network().interface.inputs;
  const bool is_named = x.is_table() || (x.is_dictionary() && x.keys().type() == k::type::symbol);
  const View all = x.is_table() ? k::columns_of(x) : is_named ? x.values() : x;
  if (!all.is_list() || (!is_named && all.count() != std::ssize(ports))) {
    const auto names = ports | std::views::transform(&plan::Port::name);
    fail("the network takes `", joined({names.begin(), names.end()}, "`"),
         ", as a list, a dictionary or a table, got ", objects.describe(x));
  }
  const k::Items items(all);
  std::vector<View> given;
  given.reserve(ports.size());
  for (const plan::Port& port : ports) {
    size_t place = given.size();
    if (is_named) {
      const std::span names(kdb::items<const char*>(x.keys().raw()), items.size());
      place = std::ranges::find(names, port.name) - names.begin();
      if (place == names.size()) fail("the input `", port.name, " is missing");
    }
    given.push_back(items[place]);
  }
  if (!InputReader(objects, scoring, 0).is_many(given[0])) {
    return score_one(scoring, [&](int64_t, size_t port, float* target) {
      InputReader(objects, scoring, port).read(given[port], ports[port].size, target);
    });
  }
  for (size_t port = 0; port < ports.size(); ++port) {
    if (InputReader(objects, scoring, port).is_many(given[port]) &&
        given[port].count() == given[0].count())
      continue;
    fail("`", ports[0].name, " has ", counted(given[0].count(), "input"), ", and `",
         ports[port].name, " is ", objects.describe(given[port]));
  }
  return score_many(scoring, given[0].count(), [&](int64_t i, size_t port, float* target) {
    InputReader(objects, scoring, port).read_item(given[port], i, target);
  });
}

}  // namespace

Value score_arrays(args::Objects& objects, plan::Scoring& scoring, View x) {
  if (scoring.network().interface.inputs.size() > 1)
    return score_several_ports(objects, scoring, x);
  const plan::Port& port = scoring.network().interface.inputs[0];
  const InputReader reader(objects, scoring, 0);
  if (x.is_boxed_long()) reader.refuse(x);
  if (x.is_table()) return score_numeric_table(scoring, reader, x);
  if (x.is_dictionary() && x.keys().type() == k::type::symbol) x = x.values();
  if (reader.is_many(x)) {
    return score_many(scoring, x.count(),
                      [&](int64_t i, size_t, float* target) { reader.read_item(x, i, target); });
  }
  return score_one(scoring,
                   [&](int64_t, size_t, float* target) { reader.read(x, port.size, target); });
}

}  // namespace kiln::api
