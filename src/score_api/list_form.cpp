#include "score_api/list_form.h"

#include <array>

#include "base/error.h"
#include "k/build.h"
#include "k/items.h"
#include "k/results.h"

namespace kiln::api {
namespace {

using k::Value;
using k::View;

// No function takes a list as its first argument, unless that is an array or a file's name.
bool is_list_of_arguments(const FixedRank& function, View first) {
  return first.is_list() && first.count() > 1 && !function.is_one_argument(first);
}

Value projection_of(const FixedRank& function, const k::Items& arguments) {
  const Value whole = Value::adopt(kdb::dl(function.entry, function.rank));
  k::List fixed;
  for (const View argument : arguments) fixed.add(Value::retain(argument));
  const Value list = std::move(fixed).general();
  return k::result_from_q(kdb::dot(whole.view().raw(), list.view().raw()), "a projection");
}

}  // namespace

Value variadic_function(void* entry) {
  Value unary = Value::adopt(kdb::dl(entry, 1));
  return k::result_from_q(kdb::k(0, "{'[x;enlist]}", std::move(unary).release(), kdb::K{}),
                          "a composition");
}

Value apply_in_either_form(const FixedRank& function, View given,
                           FunctionRef<Value(k::Views)> run) {
  const auto rank = static_cast<size_t>(function.rank);
  const bool is_list_form = given.is_general_list() && given.count() == 1 &&
                            is_list_of_arguments(function, given.child(0));
  const k::Items arguments(is_list_form ? given.child(0) : given);
  if (arguments.size() > rank) {
    throw UsageError(text("expected ", rank, " arguments, got ", arguments.size()));
  }
  if (arguments.size() == rank) return run(arguments.from(0));
  if (!is_list_form) return projection_of(function, arguments);
  // A list has at least two items, so only a third argument, the options, can be missing.
  const Value no_options = k::null();
  return run(std::array<View, 3>{arguments[0], arguments[1], no_options});
}

}  // namespace kiln::api
