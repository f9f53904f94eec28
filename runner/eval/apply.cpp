#include "eval/apply.h"

#include "core/list.h"
#include "eval/evaluate.h"
#include "host/host.h"
#include "verbs/verbs.h"

namespace q {
namespace {

Value project(const Value& function, Arguments arguments) {
  Value projection = new_vector(type::projection, arguments.size() + 1);
  projection[0] = function;
  std::ranges::copy(arguments, &projection[1]);
  return projection;
}

Value apply_projection(const Value& projection, Arguments arguments) {
  std::vector<Value> all(&projection[1], &projection[0] + projection.size());
  auto next = arguments.begin();
  for (Value& argument : all) {
    if (is_gap(argument) && next != arguments.end()) argument = *next++;
  }
  all.insert(all.end(), next, arguments.end());
  return q::apply(projection[0], Arguments(all));
}

Value apply_primitive(const Primitive& primitive, Arguments arguments) {
  if (arguments.size() == 2 && primitive.dyad) return primitive.dyad(arguments[0], arguments[1]);
  if (arguments.size() == 1 && primitive.monad) return primitive.monad(arguments[0]);
  return primitive.variadic(arguments);
}

Rank derived_rank(const Value& function) {
  if (function.is(type::each_right) || function.is(type::each_left))
    return {function[0].is_flat() ? 1 : 2, 2};
  if (function.is(type::each_prior)) return {1, 2};
  const Rank operand = rank_of(function[0]);
  if (function.is(type::each)) return operand;
  return operand.least > 2 ? operand : Rank{1, std::max(operand.most, 2)};
}

template <class Attempt>
Value trap(Attempt attempt, const Value& handler) {
  std::string message;
  try {
    return attempt();
  } catch (...) {
    message = current_error().message;
  }
  if (message == "stop") fail(message);
  return handler.is_function() ? call(handler, string(message)) : handler;
}

// Whether three arguments to `@` or `.` are a trap rather than an amend.
bool is_trap(Arguments arguments) {
  const Value& x = arguments[0];
  if (arguments.size() != 3) return false;
  if (!x.is(-type::symbol)) return x.is_atom();
  const Value named = GlobalName(x->s).find();
  return named && named.is_function();
}

Value amended(Arguments arguments, Arguments path) {
  if (arguments.size() > 4) fail("rank");
  const Value operand = arguments.size() == 4 ? arguments[3] : Value();
  Value target = arguments[0];
  if (!target.is(-type::symbol)) {
    amend(target, path, arguments[2], operand);
  } else if (*target->s == ':') {
    // Only .[file;();:;x], with which a tickerplant starts its log.
    if (!path.empty() || !operand || !is_primitive(arguments[2], assign_right)) fail("nyi");
    write_data_file(target, operand);
  } else {
    amend_global(GlobalName(target->s), path, arguments[2], operand);
  }
  return target;
}

Value argument_list(const Value& x) {
  if (!x.is_list()) fail("type");
  return to_general(x);
}

}  // namespace

Rank rank_of(const Value& function) {
  switch (function.type()) {
    case type::lambda:
      return {lambda_of(function).rank, lambda_of(function).rank};
    case type::unary:
    case type::binary: {
      const Primitive& primitive = primitive_of(function);
      if (primitive.monad) return {1, primitive.variadic ? infinity_of<int> : 1};
      return primitive.dyad ? Rank{2, primitive.variadic ? 6 : 2} : Rank{3, 3};
    }
    case type::iterator:
      return {1, function->g == 0 ? 2 : 1};
    case type::foreign: {
      const int rank =
          is_extension(function) ? static_cast<int>(function.data<Extension>()->rank) : 1;
      return {rank, rank};
    }
    default:
      break;
  }
  if (!function.is_function()) return {1, most_arguments};
  check_stack();
  if (is_derived(function)) return derived_rank(function);
  if (function.is(type::composition)) return rank_of(function[1]);
  const Rank whole = rank_of(function[0]);
  const int places = static_cast<int>(function.size()) - 1;
  const int given =
      places - static_cast<int>(std::count_if(&function[1], &function[1] + places, is_gap));
  const int wanted = std::max(whole.least, places) - given;
  return {wanted, wanted};
}

Value apply(const Value& x, Arguments arguments) {
  check_stack();
  if (!x.is_function()) return index_at_depth(x, arguments);
  if (x.is(type::projection)) return apply_projection(x, arguments);
  const Rank rank = rank_of(x);
  if (std::ssize(arguments) > rank.most) fail("rank");
  if (std::ssize(arguments) < rank.least || std::ranges::any_of(arguments, is_gap))
    return project(x, arguments);
  switch (x.type()) {
    case type::lambda:
      return call_lambda(x, arguments);
    case type::unary:
    case type::binary:
      return apply_primitive(primitive_of(x), arguments);
    case type::iterator:
      return arguments.size() == 2 ? compose(arguments[0], arguments[1])
                                   : derive(type::each + x->g, arguments[0]);
    case type::composition:
      return call(x[0], q::apply(x[1], arguments));
    case type::foreign:
      return call_extension(x, arguments);
    default:
      return apply_derived(x, arguments);
  }
}

Value apply_list(const Value& function, const Value& arguments) {
  if (arguments.is_identity()) return call(function, arguments);
  const Value all = argument_list(arguments);
  if (all.size() == 0 && function.is_function()) fail("type");
  return all.size() == 0 ? function : q::apply(function, Arguments(all.items<Value>()));
}

Value at_more(Arguments arguments) {
  if (is_trap(arguments))
    return trap([&] { return call(arguments[0], arguments[1]); }, arguments[2]);
  return amended(arguments, arguments.subspan(1, 1));
}

Value dot_more(Arguments arguments) {
  if (is_trap(arguments))
    return trap([&] { return apply_list(arguments[0], arguments[1]); }, arguments[2]);
  const Value path = argument_list(arguments[1]);
  return amended(arguments, path.items<Value>());
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {"wsfull"};
  } catch (const std::length_error&) {
    return {"wsfull"};
  } catch (const std::exception& error) {
    return {error.what()};
  }
}

}  // namespace q
