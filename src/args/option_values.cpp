#include "args/option_values.h"

#include <nlohmann/json.hpp>

#include "args/json_options.h"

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

std::vector<double> OptionValues::numbers(std::string_view name) const {
  return read_as(name, &View::numbers);
}
std::string OptionValues::symbol(std::string_view name) const {
  return signature_.field(name).write(options_).view().symbol().value_or("");
}

Options options_from(const Signature& signature, const NamedValues& values,
                     const std::vector<std::pair<std::string, std::any>>& tensors) {
  Json record = Json::object();
  for (const auto& [name, value] : values) {
    record[name] = std::visit([](const auto& each) { return Json(each); }, value);
  }
  return options_from_json(signature, record, tensors);
}

}  // namespace kiln::args
