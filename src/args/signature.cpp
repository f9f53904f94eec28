#include "args/signature.h"

#include <algorithm>

namespace kiln::args {
namespace {

void check_limits(const Field& field, View value) {
  const auto outside = [&](double number, const char* relation, double bound) {
    fail(field.name, " must be ", relation, " ", bound, ", got ", number);
  };
  for (const double number : value.numbers().value_or(std::vector<double>())) {
    if (const auto low = field.low) {
      if (low->inclusive && number < low->value) outside(number, "at least", low->value);
      if (!low->inclusive && number <= low->value) outside(number, "above", low->value);
    }
    if (const auto high = field.high) {
      if (high->inclusive && number > high->value) outside(number, "at most", high->value);
      if (!high->inclusive && number >= high->value) outside(number, "below", high->value);
    }
  }
}

void check_choices(const Field& field, View value) {
  for (const auto& name : value.symbols().value_or(std::vector<std::string>())) {
    if (std::ranges::count(field.choices, name) == 0) fail_unknown(field.name, name, field.choices);
  }
}

bool try_assign(const Field& field, View value, Options& options, Objects& objects) {
  if (!field.read(value, options, objects)) {
    if (!is_dimension_argument(field.name)) return false;
    const auto indices = objects.dimension_indices(value);
    return indices && field.read(*indices, options, objects);
  }
  if (field.low || field.high) check_limits(field, value);
  // An optional field reads the null symbol as no choice at all.
  const bool unset = is_absent(value) && field.is_nullable;
  if (!field.choices.empty() && !unset) check_choices(field, value);
  return true;
}

void assign_field(const Field& field, View value, Options& options, Objects& objects) {
  if (!try_assign(field, value, options, objects)) {
    fail_mismatch(field.name, field.expected, value, objects);
  }
}

// A default value as the user would type it.
std::string as_typed(View value) {
  if (const auto flag = value.boolean()) return *flag ? "1b" : "0b";
  if (value.is_null() || value.is_empty_list()) return "()";
  if (const auto names = value.symbols()) return "`" + joined(*names, "`");
  std::vector<std::string> parts;
  for (const double number : value.numbers().value_or(std::vector<double>())) {
    parts.push_back(std::isnan(number) ? (value.integer() ? "0N" : "0n") : text(number));
  }
  return parts.empty() ? "()" : joined(parts, " ");
}

}  // namespace

Field Field::at_least(double bound) && {
  low = {bound, true};
  return std::move(*this);
}

Field Field::above(double bound) && {
  low = {bound, false};
  return std::move(*this);
}

Field Field::at_most(double bound) && {
  high = {bound, true};
  return std::move(*this);
}

Field Field::below(double bound) && {
  high = {bound, false};
  return std::move(*this);
}

Field Field::one_of(std::vector<std::string> names) && {
  choices = std::move(names);
  return std::move(*this);
}

Field Field::skippable() && {
  is_skippable = true;
  return std::move(*this);
}

Field Field::trailing() && {
  is_trailing = true;
  return std::move(*this);
}

Field Field::nested() && {
  is_nested = true;
  return std::move(*this);
}

Field Field::by_name_only() && {
  is_positional = false;
  return std::move(*this);
}

Field Field::only_if(bool (*test)(const Options&)) && {
  applies = test;
  return std::move(*this);
}

Field Field::always_shown() && {
  shown = Shown::always;
  return std::move(*this);
}

Field Field::shown_when_set() && {
  shown = Shown::when_set;
  return std::move(*this);
}

bool Signature::ends_with_names(Views arguments, Objects& objects) const {
  if (arguments.empty() || !k::Entries::fits(arguments.back())) return false;
  const size_t position = arguments.size() - 1;
  if (position >= fields_.size()) return true;
  const Field& field = fields_[position];
  if (arguments.back().is_empty_list()) {
    Options scratch = initial_;
    return !field.read(arguments.back(), scratch, objects);
  }
  return !field.is_nested || std::ranges::all_of(k::Entries(arguments.back()), [&](auto& entry) {
    return std::ranges::count(fields_, entry.name, &Field::name) > 0;
  });
}

std::vector<bool> Signature::assign(Options& options, Views arguments, Objects& objects) const {
  std::vector<bool> supplied(fields_.size());
  const bool has_names = ends_with_names(arguments, objects);
  Views positional = arguments.first(arguments.size() - (has_names ? 1 : 0));

  for (size_t i = 0; i < fields_.size() && !positional.empty(); ++i) {
    if (fields_[i].is_trailing && positional.size() <= i &&
        try_assign(fields_[i], positional.back(), options, objects)) {
      supplied[i] = true;
      positional = positional.first(positional.size() - 1);
    }
  }

  size_t next = 0;
  for (const View value : positional) {
    for (;; ++next) {
      if (next == fields_.size()) {
        fail("no option is left for ", objects.describe(value), "; the options are (", usage(),
             ")");
      }
      const Field& field = fields_[next];
      if (supplied[next] || !field.is_positional || !field.applies(options)) continue;
      if (try_assign(field, value, options, objects)) break;
      if (!field.is_skippable) fail_mismatch(field.name, field.expected, value, objects);
    }
    supplied[next] = true;
  }

  if (has_names) {
    for (const auto& [name, value] : k::Entries(arguments.back())) {
      const Field& named = field(name);
      assign_field(named, value, options, objects);
      supplied[&named - fields_.data()] = true;
    }
  }
  return supplied;
}

Options Signature::bind(Views arguments, Objects& objects) const {
  Options options = initial_;
  const std::vector<bool> supplied = assign(options, arguments, objects);
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (fields_[i].is_required && !supplied[i] && fields_[i].applies(options)) {
      fail(fields_[i].name, " (", fields_[i].help, ") is missing; the options are (", usage(), ")");
    }
  }
  return finished(std::move(options));
}

Options Signature::update(Options options, Views arguments, Objects& objects) const {
  assign(options, arguments, objects);
  return finished(std::move(options));
}

Options Signature::update(Options options, const std::vector<k::Entry>& named,
                          Objects& objects) const {
  for (const auto& [name, value] : named) assign_field(field(name), value, options, objects);
  return finished(std::move(options));
}

Options Signature::finished(Options options) const {
  finish_(options);
  return options;
}

std::vector<bool> Signature::shown(const Options& options, bool all) const {
  // A default may depend on other fields, so ask what this field would be if it alone were left
  // out.
  const auto is_default = [&](const Field& field) {
    Options without = options;
    field.copy(initial_, without);
    try {
      finish_(without);
    } catch (const Error&) {
      return false;
    }
    return k::identical(field.write(without), field.write(options));
  };
  std::vector<bool> result;
  result.reserve(fields_.size());
  for (const Field& field : fields_) {
    const bool wanted = field.is_required || field.shown == Field::Shown::always ||
                        (all && field.shown == Field::Shown::on_request);
    result.push_back(field.applies(options) && (wanted || !is_default(field)));
  }
  return result;
}

Value Signature::dump(const Options& options, const std::vector<bool>& shown) const {
  k::Dictionary result;
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (shown[i]) result.add(fields_[i].name, fields_[i].write(options));
  }
  return std::move(result).finish();
}

std::string Signature::usage(const Field& field) const {
  return field.name + (field.is_required ? "" : "=" + as_typed(field.write(initial_)));
}

std::string Signature::usage() const {
  std::vector<std::string> parts;
  for (const Field& field : fields_) {
    if (!field.is_positional || !field.applies(initial_)) continue;
    parts.push_back(usage(field));
  }
  return joined(parts, ";");
}

bool has_named_options(View given, Objects& objects) {
  if (given.is_nothing() || (given.is_dictionary() && given.keys().is_empty_list())) return false;
  if (k::Entries::fits(given)) return true;
  fail("the options must be a dictionary or ::, got ", objects.describe(given));
}

}  // namespace kiln::args
