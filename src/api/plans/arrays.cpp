// Scoring a module that was not fitted to a table: arrays in, and reals out.
#include "api/plans/scoring.h"

#include "data/cells.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::api {
namespace {

class InputReader {
 public:
  InputReader(Call& call, const plan::Compiled& compiled) : call_(call), compiled_(compiled) {}

  // One input, as nested lists.
  float* read(View input, at::IntArrayRef size, float* target) const {
    if (size.empty()) {
      if (!input.is_atom()) refuse(input);
      return convert(input, 0, 1, target);
    }
    if (!input.is_list() || input.count() != size[0] || (input.is_simple_list() && size.size() > 1))
      refuse(input);
    if (input.is_simple_list()) return convert(input, 0, size[0], target);
    for (int64_t i = 0; i < size[0]; ++i) target = read(input.child(i), size.slice(1), target);
    return target;
  }

  float* convert(View numbers, int64_t first, int64_t count, float* target) const {
    if (numbers.type() == k::type::real && !compiled_.takes_indices) {
      return std::copy_n(kdb::items<float>(numbers.raw()) + first, count, target);
    }
    if (numbers.type() == k::type::list || std::abs(numbers.type()) > k::type::float64)
      refuse(numbers);
    const data::Column column{.type = static_cast<data::Type>(std::abs(numbers.type())),
                              .items = numbers.data()};
    if (!data::is_number(column.type) ||
        (compiled_.takes_indices && data::is_floating(column.type)))
      refuse(numbers);
    data::with_items(column, [&](const auto* items) {
      for (const auto item : std::span(items + first, count)) {
        const double number = data::number_as_is(item);
        if (compiled_.takes_indices && !(std::abs(number) <= INT32_MAX))
          fail("an index is null or too large");
        *target++ = compiled_.takes_indices ? std::bit_cast<float>(static_cast<int32_t>(number))
                                            : static_cast<float>(number);
      }
    });
    return target;
  }

  [[noreturn]] void refuse(View part) const {
    fail("an input must be ", tensor::shape_text(compiled_.size),
         compiled_.takes_indices ? " longs" : " numbers", ", and this has ", call_.describe(part));
  }

 private:
  Call& call_;
  const plan::Compiled& compiled_;
};

// Null `numbers` give nulls.
Value reals_of_size(at::IntArrayRef size, const float* numbers) {
  if (size.empty()) return Value::adopt(kdb::ke(numbers ? *numbers : NAN));
  if (size.size() == 1) {
    Value list = k::simple_list(k::type::real, size[0], numbers);
    if (!numbers) std::fill_n(kdb::items<float>(list.view().raw()), size[0], NAN);
    return list;
  }
  const int64_t stride = c10::multiply_integers(size.slice(1));
  k::List list;
  for (int64_t i = 0; i < size[0]; ++i)
    list.add(reals_of_size(size.slice(1), numbers ? numbers + i * stride : nullptr));
  return std::move(list).general();
}

// How many levels of list lie above the first item.
size_t depth_of_first(View x) {
  size_t depth = 0;
  for (; x.is_general_list() && x.count() > 0 && depth <= tensor::max_dimensions; x = x.child(0))
    ++depth;
  return depth + (x.is_list() ? 1 : 0);
}

Value score_many(plan::Plan& plan, int64_t count, c10::function_ref<void(int64_t, float*)> read) {
  const plan::Program& program = plan.compiled().program;
  tensor::check_dense_fits({count, program.output_count + 16}, at::kFloat);
  k::List results;
  plan.score_arrays(count, read, [&](const float* output) {
    results.add(reals_of_size(program.output_size, output));
  });
  return std::move(results).collapsed(program.output_size.empty() ? k::type::real : k::type::list);
}

// The columns, in order, are the numbers of an input.
Value score_numeric_table(plan::Plan& plan, const InputReader& reader, View table) {
  const View columns = k::columns_of(table);
  if (plan.compiled().size != std::vector{columns.count()}) {
    fail("an input must be ", tensor::shape_text(plan.compiled().size),
         " numbers, and the table has ", counted(columns.count(), "column"));
  }
  return score_many(plan, columns.child(0).count(), [&](int64_t row, float* target) {
    for (int64_t i = 0; i < columns.count(); ++i) {
      if (columns.child(i).count() != columns.child(0).count()) reader.refuse(columns.child(i));
      target = reader.convert(columns.child(i), row, 1, target);
    }
  });
}

}  // namespace

Value score_arrays(Call& call, plan::Plan& plan, View x) {
  const plan::Compiled& compiled = plan.compiled();
  const InputReader reader(call, compiled);
  if (x.is_boxed_long()) reader.refuse(x);
  if (x.is_table()) return score_numeric_table(plan, reader, x);
  if (x.is_dictionary() && x.keys().type() == k::type::symbol) x = x.values();
  if (x.is_general_list() && (x.count() == 0 || depth_of_first(x) > compiled.size.size())) {
    return score_many(plan, x.count(), [&](int64_t i, float* target) {
      reader.read(x.child(i), compiled.size, target);
    });
  }
  std::optional<Value> result;
  plan.score_arrays(
      1, [&](int64_t, float* target) { reader.read(x, compiled.size, target); },
      [&](const float* output) { result = reals_of_size(compiled.program.output_size, output); });
  return result ? std::move(*result) : k::null();
}

}  // namespace kiln::api
