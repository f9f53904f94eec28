// The registry of guards, and what a guard is given. Each file here has the rows of one topic.
#pragma once

#include "ops/guards.h"

namespace kiln::ops {

// A call's arguments, by their names in the operator's schema.
struct GuardedCall {
  const Schema& schema;
  Stack& stack;
  Route route;
  std::span<const std::string> labels;

  // None if the overload has no such argument.
  const c10::IValue& operator[](std::string_view name) const;
  void set(std::string_view name, c10::IValue value) const;
  // The value as a tensor, be it one or a number. Undefined for None.
  Tensor tensor(std::string_view name) const;
  // Empty unless it is a list of integers.
  Longs integers(std::string_view name) const;
  // What the user calls the argument: `x` in a plain function, where the schema has `self`.
  std::string_view label(std::string_view name) const;
};

struct GuardRow {
  std::string_view operators;  // patterns, as in ops/name_patterns.h
  Guard guard;
  // Leave a route out only if the guard would refuse or change calls that work on it.
  unsigned routes = from_kiln | from_aten | from_export;
};

using GuardRows = std::vector<GuardRow>;

GuardRows elementwise_guards();
GuardRows linear_algebra_guards();
GuardRows value_guards();
GuardRows index_guards();
GuardRows size_guards();

// These two apply to whole classes of operator, so registry.cpp places them itself.
void guard_integers(const GuardedCall& call);
void guard_pointwise(const GuardedCall& call);

// The most for loops and lists that grow with a number, and not with the data.
inline constexpr int64_t most_steps = 1 << 20;

inline bool all_true(const Tensor& conditions) { return conditions.all().item<bool>(); }
// Item i of a list that may have one item for all dimensions, or none.
inline double item_or(const Longs& list, size_t i, double usual) {
  return list.empty() ? usual : static_cast<double>(list[std::min(i, list.size() - 1)]);
}
// Fails unless the argument is None, or all its items are from `least` to `most`.
void check_within(const GuardedCall& call, const char* name, double least, double most);

}  // namespace kiln::ops
