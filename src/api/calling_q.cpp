#include "api/calling_q.h"

namespace kiln::api {
namespace {

constexpr int max_callback_depth = 32;
thread_local int callback_depth = 0;

}  // namespace

CallbackScope::CallbackScope() {
  if (callback_depth == max_callback_depth) {
    fail("callbacks nest past the limit of ", max_callback_depth);
  }
  ++callback_depth;
  held_ = ObjectLock::switch_to(std::nullopt);
}

CallbackScope::~CallbackScope() {
  ObjectLock::switch_to(held_);
  --callback_depth;
}

Value QFunction::operator()(k::List arguments, std::string_view who) const {
  const Value list = std::move(arguments).general();
  const CallbackScope scope;
  return k::result_from_q(kdb::dot(function, list.view().raw()), who);
}

}  // namespace kiln::api

std::optional<kiln::api::QFunction> kiln::args::Codec<kiln::api::QFunction>::read(
    View value, Objects& objects) {
  const bool is_function = value.type() >= k::type::lambda && value.type() <= k::type::foreign;
  if (!is_function || value.is_null() || objects.resolve(value).has_value()) return std::nullopt;
  return api::QFunction{value.raw()};
}
