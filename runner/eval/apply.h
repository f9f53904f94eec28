// Applying functions, indexing data and amending it.
#pragma once

#include "core/function.h"
#include "core/globals.h"

namespace q {

// apply.cpp

// With fewer arguments than `least`, a function projects; with more than `most`, it signals 'rank.
struct Rank {
  int least, most;
};
Rank rank_of(const Value& function);

// q's `x[a;b;..]`, for a function or for data. There is at least one argument.
Value apply(const Value& x, Arguments arguments);

inline Value call(const Value& function, const Value& x) {
  return q::apply(function, Arguments(&x, 1));
}

inline Value call(const Value& function, const Value& x, const Value& y) {
  const std::array arguments = {x, y};
  return q::apply(function, Arguments(arguments));
}

// The forms of `@` and `.`: apply, trap and amend.
Value apply_list(const Value& function, const Value& arguments);
Value at_more(Arguments arguments);
Value dot_more(Arguments arguments);

// The exception being handled, as a q error.
Error current_error();

// index.cpp

inline bool selects_all(const Value& index) { return index.is_identity() || is_gap(index); }
Value index_at_depth(const Value& data, Arguments path);

// The position, or positions, of keys in a dictionary. A missing key gives the dictionary's count.
Value key_positions(const Value& dictionary, const Value& wanted);

// amend.cpp

// Replaces what is at a path with function[old] or, given an operand, function[old;operand].
// An empty target stands for a variable that is not yet defined.
void amend(Value& target, Arguments path, const Value& function, const Value& operand);
void amend_global(const GlobalName& name, Arguments path, const Value& function,
                  const Value& operand);

// iterators.cpp

Value apply_derived(const Value& function, Arguments arguments);

}  // namespace q
