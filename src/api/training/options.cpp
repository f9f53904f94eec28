#include "api/training/options.h"

namespace kiln::api {
namespace {

// An option that is not set reads as ::.
Value phase_option(const train::Phase& phase, const args::Field& field) {
  Value value = field.write(phase.settings);
  const bool is_unset = field.shown == args::Field::Shown::when_set && args::is_absent(value);
  return is_unset ? k::null() : std::move(value);
}

Value change_phase_options(Call& call, train::Phase& phase, const std::vector<k::Entry>& changes) {
  train::Settings settings = phase.settings;
  for (const k::Entry& change : changes) {
    const std::vector<k::Entry> one{change};
    settings = std::any_cast<train::Settings>(phase.signature().update(settings, one, call));
    // Setting clipnorm clears clipvalue, and the reverse.
    if (change.name == "clipnorm" && settings.clipnorm) settings.clipvalue.reset();
    if (change.name == "clipvalue" && settings.clipvalue) settings.clipnorm.reset();
  }
  phase.configure(std::move(settings));
  return k::null();
}

}  // namespace

Value report_phase_options(const train::Phase& phase, bool all) {
  k::Dictionary result;
  const std::vector<bool> is_changed = phase.signature().shown(phase.settings, false);
  size_t position = 0;
  for (const args::Field& field : phase.signature().fields()) {
    // Those that ktorch lacks are left out of its report until they are set.
    const bool is_added =
        field.name == "precision" || field.name == "accumulate" || field.name == "graph";
    if (!is_changed[position++] && is_added) continue;
    Value value = phase_option(phase, field);
    if (all || !value.view().is_null()) result.add(field.name, std::move(value));
  }
  return std::move(result).finish();
}

Value access_phase_options(Call& call, train::Phase& phase, Reader& arguments) {
  const View first = arguments.next("names");
  if (first.is_dictionary()) {
    const k::Entries changes(first);
    arguments.finish();
    return change_phase_options(call, phase, {changes.begin(), changes.end()});
  }
  const auto names = args::read<std::vector<std::string>>(first, "names", call);
  if (arguments.done()) {
    k::Dictionary result;
    for (const std::string& name : names) {
      Value value = phase_option(phase, phase.signature().field(name));
      if (first.is_atom()) return value;
      result.add(name, std::move(value));
    }
    return std::move(result).finish();
  }

  const View given = arguments.next("values");
  arguments.finish();
  const k::Items values = first.is_atom() ? k::Items::single(given) : k::Items(given);
  if (values.size() != names.size()) {
    fail("got ", counted(values.size(), "value"), " for ", counted(names.size(), "option"));
  }
  std::vector<k::Entry> changes;
  changes.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i) changes.push_back({names[i], values[i]});
  return change_phase_options(call, phase, changes);
}

}  // namespace kiln::api
