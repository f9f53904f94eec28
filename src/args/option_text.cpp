#include "args/option_text.h"

#include <iomanip>

#include "args/q_code.h"
#include "base/hash.h"

namespace kiln::args {
namespace {

std::string value_as_text(View value) {
  constexpr int64_t longest_list = 16;
  if (const auto string = value.string()) return *string;
  if (value.type() == k::type::lambda) return QCode::of_lambda(value).source;
  if (const auto symbols = value.symbols()) return joined(*symbols, " ");
  if (const auto flag = value.boolean()) return *flag ? "1b" : "0b";
  std::vector<std::string> parts;
  if (value.is_dictionary() || value.is_table()) {
    return value_as_text(value.keys()) + "!" + value_as_text(value.values());
  }
  if (value.is_general_list()) {
    for (const View item : k::Items(value)) parts.push_back(value_as_text(item));
    const std::string whole = joined(parts, ";");
    return value.count() > longest_list ? text('#', fingerprint(whole)) : text('(', whole, ')');
  }
  if (const auto numbers = value.count() <= longest_list ? value.numbers() : std::nullopt) {
    for (const double number : *numbers) parts.push_back(text(std::setprecision(15), number));
    return joined(parts, " ");
  }
  if (!value.is_simple_list() && !value.is_atom()) return k::describe(value);
  return text('#', fingerprint({static_cast<const char*>(value.data()),
                                value.count() * k::item_size(value.type())}));
}

}  // namespace

std::string option_text(const Field& field, const Options& options) {
  return text(field.name, " ", value_as_text(field.write(options)));
}

void add_option_lines(std::vector<std::string>& lines, const std::string& owner,
                      const Signature& signature, const Options& options) {
  for (const Field& field : signature.fields()) {
    if (field.applies(options)) lines.push_back(owner + option_text(field, options));
  }
}

}  // namespace kiln::args
