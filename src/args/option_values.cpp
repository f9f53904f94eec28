#include "args/option_values.h"

namespace kiln::args {

template <class T>
T OptionValues::read_as(std::string_view name, std::optional<T> (View::*read)() const) const {
  const Value value = signature_.field(name).write(options_);
  std::optional<T> item = (value.view().*read)();
  if (!item) fail("the option ", name, " holds ", k::describe(value));
  return std::move(*item);
}

bool OptionValues::flag(std::string_view name) const { return read_as(name, &View::boolean); }
int64_t OptionValues::integer(std::string_view name) const { return read_as(name, &View::integer); }
double OptionValues::number(std::string_view name) const { return read_as(name, &View::number); }

std::vector<int64_t> OptionValues::integers(std::string_view name) const {
  return read_as(name, &View::integers);
}

std::string OptionValues::symbol(std::string_view name) const {
  return signature_.field(name).write(options_).view().symbol().value_or("");
}

}  // namespace kiln::args
