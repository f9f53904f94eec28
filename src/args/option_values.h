// Reads a struct of options by name, for code that does not know its type.
#pragma once

#include "args/signature.h"

namespace kiln::args {

// Each fails if the option holds another type, but for `symbol`, which then gives "".
class OptionValues {
 public:
  OptionValues(const Signature& signature, const Options& options)
      : signature_(signature), options_(options) {}

  bool flag(std::string_view name) const;
  int64_t integer(std::string_view name) const;
  double number(std::string_view name) const;
  std::vector<int64_t> integers(std::string_view name) const;
  std::string symbol(std::string_view name) const;

 private:
  template <class T>
  T read_as(std::string_view name, std::optional<T> (View::*read)() const) const;

  const Signature& signature_;
  const Options& options_;
};

}  // namespace kiln::args
