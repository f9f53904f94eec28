// A q function as an option. It is kept as text, so that it holds no K object.
#pragma once

#include "args/codec.h"

namespace kiln::args {

struct QCode {
  enum class Form { name, string, lambda };

  // A lambda's globals belong to the namespace that it was defined in, which its text does not
  // record. So `code` is an expression that deserialises the lambda.
  static QCode of_lambda(View lambda);

  Form form = Form::name;
  std::string code;    // gives the function when q evaluates it
  std::string source;  // as the user wrote it
  std::string bytes;   // a lambda, serialised
};

template <>
struct Codec<QCode> {
  static std::string expected() { return "a lambda, a function's name or a string of q"; }
  static std::optional<QCode> read(View value, Objects&);
  static Value write(const QCode& item);
};

}  // namespace kiln::args
