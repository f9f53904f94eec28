// What atomic operators share: recursion through containers, and typed loops.
#pragma once

#include "verbs/verbs.h"

namespace q {

// Applies an atomic operator one level down, when its arguments are not both atoms or vectors.
// Where only one of two dictionaries has a key, a left value passes through and a right value goes
// through `right_alone`. Without that function, the missing value is taken as null.
Value pervade(Dyad operation, const Value& x, const Value& y, Monad right_alone = nullptr);

inline Value unchanged(const Value& x) { return x; }

// Pairs the items of two flat values that are stored as `In`.
template <class In, class Out, class Operation>
Value zip(const Value& x, const Value& y, int result_type, Operation operation) {
  if (x.is_vector() && y.is_vector() && x.size() != y.size()) fail("length");
  Value result = shaped_like(x.is_scalar() ? y : x, result_type);
  const In* left = x.data<In>();
  const In* right = y.data<In>();
  Out* out = result.data<Out>();
  const Count size = result.size();
  const Count left_step = x.is_vector(), right_step = y.is_vector();
  for (Count i = 0; i < size; ++i, left += left_step, right += right_step)
    out[i] = operation(*left, *right);
  return result;
}

// An atom or vector converted to another type's storage, with no copy if that is already the same.
inline Value stored_as(const Value& x, int item_type) {
  if (!is_numeric(x.item_type())) fail("type");
  return storage_type(x.item_type()) == storage_type(item_type) ? x : convert(x, item_type);
}

// The same, but a temporal value is first cast to a temporal type, which changes its unit.
inline Value measured_as(const Value& x, int item_type) {
  return is_temporal(x.item_type()) && is_temporal(item_type) ? cast_to(item_type, x)
                                                              : stored_as(x, item_type);
}

// The finer of two durations.
constexpr int finer_duration(int a, int b) {
  return a == type::timespan || b == type::timespan ? type::timespan : std::max(a, b);
}

}  // namespace q
