// The tickerplant has no q. It looks calls up by name, and reads only the simplest query text.
#pragma once

#include <functional>
#include <map>

#include "object.h"
#include "server.h"

namespace tick {

class Calls {
 public:
  using Function = std::function<Object(Client& caller, const Objects& arguments)>;

  // A function of rank 0 is a variable when it is named alone, and ignores any argument.
  void define(const std::string& name, size_t rank, Function function);

  // Evaluates a message, and responds if it is synchronous.
  void handle(Client& caller, std::string_view message);

  // The responses that clients have sent since this was last called. An error is (`error;text).
  Objects take_responses() { return std::exchange(responses_, {}); }

  Object call(Client& caller, const std::string& name, const Objects& arguments) const;

 private:
  struct Definition {
    size_t rank;
    Function function;
  };

  Object evaluate(Client& caller, const Object& message) const;

  std::map<std::string, Definition> definitions_;
  Objects responses_;
};

// query.cpp: symbols, whole numbers, dates, lists in parentheses, names, f[x;y] and .u`i`L.
Object evaluate_query(const Calls& calls, Client& caller, std::string_view text);

// stored_table.cpp: `store`, `rows`, `chunk`, `days` and `day`.
void define_stored_table(Calls& calls, const Object& table);

// test_calls.cpp: what the runner's own tests need, misbehaviour included.
void define_test_calls(Calls& calls);

}  // namespace tick
