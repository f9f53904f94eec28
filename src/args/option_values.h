// Reads a struct of options by name, for code that does not know its type.
#pragma once

#include "args/signature.h"

namespace kiln::args {

// Each getter fails if the option has another type, except `symbol`, which then returns "".
class OptionValues {
 public:
  OptionValues(const Signature& signature, const Options& options)
      : signature_(signature), options_(options) {}

  bool flag(std::string_view name) const;
  int64_t integer(std::string_view name) const;
  double number(std::string_view name) const;
  std::vector<int64_t> integers(std::string_view name) const;
  std::vector<double> numbers(std::string_view name) const;
  std::string symbol(std::string_view name) const;

 private:
  template <class T>
  T read_as(std::string_view name, std::optional<T> (View::*read)() const) const;

  const Signature& signature_;
  const Options& options_;
};

// Options that C++ code sets by name, as a user would. Tensors are passed apart, in `tensors`.
using NamedValues = std::vector<
    std::pair<std::string, std::variant<bool, int64_t, double, std::string, std::vector<double>>>>;
Options options_from(const Signature& signature, const NamedValues& values,
                     const std::vector<std::pair<std::string, std::any>>& tensors = {});

}  // namespace kiln::args
