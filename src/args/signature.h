// One list of fields gives a struct of options its parsing, defaults, errors, help and state.
//
//   struct Linear { int64_t in = 784, out = 10; bool bias = true; };
//   describe<Linear>({required("in", &Linear::in, "input features").at_least(1), ...});
//
// The order of the list gives the positions. An initialiser is the default or, for a required
// field, the example that help shows. A struct may have `void finish()`, to fill in defaults that
// depend on other fields, and to check the fields together.
#pragma once

#include <any>
#include <functional>
#include <string>
#include <vector>

#include "args/codec.h"
#include "k/items.h"

namespace kiln::args {

// A struct of options, with its type erased.
using Options = std::any;

struct Field {
  // Limits on each number in the value.
  Field at_least(double bound) &&;
  Field above(double bound) &&;
  Field at_most(double bound) &&;
  Field below(double bound) &&;
  // The symbols allowed.
  Field one_of(std::vector<std::string> names) &&;
  // A positional value of another type passes on to the next field.
  Field skippable() &&;
  // The last positional value goes to this field if its type fits, even if earlier ones are
  // omitted.
  Field trailing() &&;
  // The value may itself look like named options. As the last argument, it is read as named options
  // only if its names are this signature's.
  Field nested() &&;
  Field by_name_only() &&;
  // The field has a position, is required and is reported only while the options pass this test.
  Field only_if(bool (*test)(const Options&)) &&;
  // When a value equal to the default is reported. Normally that is only if all options are asked
  // for.
  Field always_shown() &&;
  Field shown_when_set() &&;

  struct Bound {
    double value;
    bool inclusive;
  };
  enum class Shown { on_request, always, when_set };

  std::string name;
  std::string help;
  std::string expected;
  bool is_required = false;
  bool is_nullable = false;
  std::function<bool(View, Options&, Objects&)> read;
  std::function<Value(const Options&)> write;
  std::function<void(const Options& from, Options& to)> copy;
  bool (*applies)(const Options&) = [](const Options&) { return true; };
  std::optional<Bound> low, high;
  std::vector<std::string> choices;
  bool is_skippable = false, is_trailing = false, is_nested = false, is_positional = true;
  Shown shown = Shown::on_request;
};

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

template <class Struct, class T>
Field option(const char* name, T Struct::* member, const char* help) {
  Field field{.name = name, .help = help, .expected = Codec<T>::expected()};
  field.is_nullable = is_optional<T>;
  field.read = [member](View value, Options& options, Objects& objects) {
    auto item = Codec<T>::read(value, objects);
    if (item) std::any_cast<Struct&>(options).*member = std::move(*item);
    return item.has_value();
  };
  field.write = [member](const Options& options) {
    return Codec<T>::write(std::any_cast<const Struct&>(options).*member);
  };
  field.copy = [member](const Options& from, Options& to) {
    std::any_cast<Struct&>(to).*member = std::any_cast<const Struct&>(from).*member;
  };
  return field;
}

template <class Struct, class T>
Field required(const char* name, T Struct::* member, const char* help) {
  Field field = option(name, member, help);
  field.is_required = true;
  return field;
}

// False for :: or an empty list or dictionary, and true for named values. Fails for anything else.
bool has_named_options(View given, Objects& objects);

class Signature {
 public:
  using Finish = void (*)(Options&);

  Signature(std::vector<Field> fields, Options initial, Finish finish)
      : fields_(std::move(fields)), initial_(std::move(initial)), finish_(finish) {}

  const std::vector<Field>& fields() const { return fields_; }
  const Field& field(std::string_view name) const { return find_named(fields_, "option", name); }

  // Positional values, then optionally named ones as the last argument.
  Options bind(Views arguments, Objects& objects) const;
  // As `bind`, but changes only the options that are given, and requires none.
  Options update(Options options, Views arguments, Objects& objects) const;
  Options update(Options options, const std::vector<k::Entry>& named, Objects& objects) const;

  // A workflow function's last argument: named values, or nothing.
  template <class Struct>
  Struct read(View given, Objects& objects) const {
    if (!has_named_options(given, objects)) return std::any_cast<Struct>(example());
    const k::Entries named(given);
    return std::any_cast<Struct>(
        update(initial_, std::vector(named.begin(), named.end()), objects));
  }

  // Runs `finish` on options that were built in C++.
  Options finished(Options options) const;
  // The defaults, with made-up values for what is required.
  Options example() const { return finished(initial_); }

  // The fields worth reporting: all, or those that differ from their defaults.
  std::vector<bool> shown(const Options& options, bool all) const;
  Value dump(const Options& options, const std::vector<bool>& shown) const;
  Value dump(const Options& options, bool all) const { return dump(options, shown(options, all)); }

  // "in;out;bias=1b"
  std::string usage() const;
  std::string usage(const Field& field) const;

 private:
  std::vector<bool> assign(Options& options, Views arguments, Objects& objects) const;
  bool ends_with_names(Views arguments, Objects& objects) const;

  std::vector<Field> fields_;
  Options initial_;
  Finish finish_;
};

template <class Struct>
Signature describe(std::vector<Field> fields) {
  return {std::move(fields), Struct{}, []([[maybe_unused]] Options& options) {
            if constexpr (requires(Struct whole) { whole.finish(); }) {
              std::any_cast<Struct&>(options).finish();
            }
          }};
}

}  // namespace kiln::args
