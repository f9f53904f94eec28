#include "calls.h"

#include <iostream>

namespace tick {

void Calls::define(const std::string& name, size_t rank, Function function) {
  definitions_[name] = {rank, std::move(function)};
}

Object Calls::call(Client& caller, const std::string& name, const Objects& arguments) const {
  const auto found = definitions_.find(name);
  if (found == definitions_.end()) throw Error(name);
  const auto& [rank, function] = found->second;
  if (arguments.size() != rank && (rank != 0 || arguments.size() != 1)) throw Error("rank");
  return function(caller, arguments);
}

Object Calls::evaluate(Client& caller, const Object& message) const {
  if (message->t == type::character) return evaluate_query(*this, caller, text_of(message));
  if (message->t == -type::symbol) return call(caller, message->s, {});
  const Objects items = items_of(message);
  if (items.empty()) return message;
  return call(caller, text_of(items[0]), {items.begin() + 1, items.end()});
}

void Calls::handle(Client& caller, std::string_view message) {
  const auto kind = static_cast<Kind>(message[1]);
  try {
    const Object x = decode(message);
    if (kind == Kind::response) {
      responses_.push_back(
          x->t == type::error ? general_list({symbol("error"), Object(kdb::kp(x->s))}) : x);
      return;
    }
    const Object result = evaluate(caller, x);
    if (kind == Kind::sync) caller.send(encode(result, Kind::response));
  } catch (const Error& error) {
    if (kind == Kind::sync) return caller.send(encode_error(error.what()));
    std::cerr << '\'' << error.what() << '\n';
  }
}

}  // namespace tick
