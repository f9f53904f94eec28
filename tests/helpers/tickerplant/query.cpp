// Evaluates the text of a query, such as (.u.sub[`trade;`];`.u `i`L).
#include <algorithm>
#include <cctype>

#include "calls.h"
#include "date.h"

namespace tick {
namespace {

class Query {
 public:
  Query(const Calls& calls, Client& caller, std::string_view text)
      : calls_(calls), caller_(caller), rest_(text) {}

  Object evaluate() {
    Object result = expression();
    skip_spaces();
    if (!rest_.empty()) throw Error("nyi");
    return result;
  }

 private:
  void skip_spaces() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  }

  bool comes_next(char wanted) {
    skip_spaces();
    return rest_.starts_with(wanted);
  }

  bool accept(char wanted) {
    if (!comes_next(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string word() {
    const auto end = std::ranges::find_if(
        rest_, [](unsigned char c) { return !std::isalnum(c) && c != '.' && c != '_'; });
    std::string result(rest_.begin(), end);
    rest_.remove_prefix(result.size());
    return result;
  }

  Objects expressions_until(char closing) {
    Objects all;
    if (accept(closing)) return all;
    do all.push_back(expression());
    while (accept(';'));
    if (!accept(closing)) throw Error("nyi");
    return all;
  }

  Object symbols() {
    kdb::K names = kdb::ktn(type::symbol, 0);
    while (rest_.starts_with('`') && accept('`')) kdb::js(&names, kdb::ss(word().c_str()));
    const Object all(names);
    return all->n == 1 ? item(all, 0) : all;
  }

  // The variables of a namespace, as in .u`i`L.
  Object variables(const std::string& space) {
    const Object names = symbols();
    const auto variable = [&](const Object& name) {
      return calls_.call(caller_, space + "." + text_of(name), {});
    };
    if (!names.is_list()) return variable(names);
    Objects values = items_of(names);
    for (Object& value : values) value = variable(value);
    return general_list(values);
  }

  static Object number(const std::string& text) {
    if (text.find('.') != std::string::npos) return Object(kdb::kd(read_date(text)));
    int64_t value = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, value).ptr != end) throw Error("nyi");
    return Object(kdb::kj(value));
  }

  Object expression() {
    if (accept('(')) {
      const Objects items = expressions_until(')');
      return items.size() == 1 ? items[0] : general_list(items);
    }
    if (comes_next('`')) {
      const Object names = symbols();
      return comes_next('`') ? variables(text_of(names)) : names;
    }
    const std::string name = word();
    if (name.empty()) return {};
    if (std::isdigit(static_cast<unsigned char>(name[0]))) return number(name);
    if (comes_next('`')) return variables(name);
    return calls_.call(caller_, name, accept('[') ? expressions_until(']') : Objects());
  }

  const Calls& calls_;
  Client& caller_;
  std::string_view rest_;
};

}  // namespace

Object evaluate_query(const Calls& calls, Client& caller, std::string_view text) {
  return Query(calls, caller, text).evaluate();
}

}  // namespace tick
