// How functions are stored.
//   lambda                a pointer to its Lambda
//   primitive, iterator   a code in `g`, which is kdb+'s own where kdb+ has one
//   projection            the function, then its arguments, some of them gaps
//   composition           the outer function, then the inner
//   derived function      its operand
//   extension function    no destructor, the address and the rank: three items, so not a foreign
#pragma once

#include <array>
#include <memory>

#include "core/value.h"

namespace q {

inline constexpr int most_arguments = 8;

struct Lambda {
  virtual ~Lambda() = default;
  std::string source;
  Symbol context = nullptr;  // its namespace without the dot; empty for the root
  int rank = 1;
};

inline const Lambda& lambda_of(const Value& function) { return **function.data<Lambda*>(); }

inline Value make_lambda(std::unique_ptr<Lambda> lambda) {
  Value function = new_vector(type::lambda, 1);
  *function.data<Lambda*>() = lambda.release();
  return function;
}

using Monad = Value (*)(const Value&);
using Dyad = Value (*)(const Value&, const Value&);

struct Primitive {
  std::string_view name;   // the keyword or operator in source text
  std::string_view shown;  // how q displays it, if not by name
  Monad monad = nullptr;
  Dyad dyad = nullptr;
  Value (*variadic)(Arguments) = nullptr;  // for more arguments than the above take
};

// Codes from here up are keywords that kdb+ defines in k, and the runner in C++.
inline constexpr int first_library_code = 64;

const Primitive& primitive_of(const Value& function);

// The operator with that spelling, or an empty Value.
Value find_operator(std::string_view spelling);

// Defines every primitive keyword in `.q`.
void define_primitives();

inline bool is_primitive(const Value& x, Dyad dyad) {
  return x.is(type::binary) && primitive_of(x).dyad == dyad;
}

inline constexpr std::array<std::string_view, 6> iterator_glyphs = {"'",  "/",  "\\",
                                                                    "':", "/:", "\\:"};

inline Value coded(int function_type, int code) {
  Value function = new_atom(function_type);
  function->g = static_cast<uint8_t>(code);
  return function;
}

// An elided argument.
inline constexpr uint8_t gap_code = 255;
inline Value gap() { return coded(type::unary, gap_code); }
inline bool is_gap(const Value& x) { return x.is(type::unary) && x->g == gap_code; }

inline bool is_derived(const Value& x) {
  return x.type() >= type::each && x.type() <= type::each_left;
}
inline bool is_compound(const Value& x) {
  return x.type() >= type::projection && x.type() <= type::each_left;
}

inline Value derive(int derived_type, const Value& operand) {
  Value function = new_vector(derived_type, 1);
  function[0] = operand;
  return function;
}

inline Value compose(const Value& outer, const Value& inner) {
  Value function = new_vector(type::composition, 2);
  function[0] = outer;
  function[1] = inner;
  return function;
}

struct Extension {
  void* destructor;
  void* address;
  Count rank;
};

inline bool is_extension(const Value& x) { return x.is(type::foreign) && x.size() == 3; }

inline Value make_extension(void* address, Count rank) {
  if (rank < 0 || rank > most_arguments) fail("rank");
  Value function = new_vector(type::foreign, 3);
  *function.data<Extension>() = {nullptr, address, rank < 1 ? 1 : rank};
  return function;
}

}  // namespace q
