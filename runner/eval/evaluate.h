// Running parsed code.
#pragma once

#include "parse/syntax.h"

namespace q {

// The rows of a table whose columns a query's names refer to.
struct Scope {
  const Value& table;
  Value rows;  // empty means all the rows

  // An empty Value if the name is not a column.
  Value column(Symbol name) const;
};

struct Frame {
  Value* locals = nullptr;
  const Value* self = nullptr;
  const Scope* scope = nullptr;
};

// evaluate.cpp

Value evaluate(const Node& node, const Frame& frame);
Value call_lambda(const Value& function, Arguments arguments);

// Runs a parsed sequence outside any lambda. An assignment at its end gives the generic null.
Value run_statements(const Node& sequence);

// Runs q source or a system command.
Value evaluate_text(std::string_view source);

// query.cpp

Value run_query(const Query& query, const Frame& frame);

// `?[t;c;b;a]` and `![t;c;b;a]`.
Value functional_select(Arguments arguments);
Value functional_update(Arguments arguments);

}  // namespace q
