#include "api/tables/option_sets.h"

namespace kiln::api {

OptionSet::OptionSet(Call& call, View options, const Signatures& signatures) : call_(&call) {
  if (!args::has_named_options(options, call)) return;
  std::vector<std::string> known;
  for (const args::Signature* signature : signatures) {
    for (const args::Field& field : signature->fields()) {
      if (!std::ranges::count(known, field.name)) known.push_back(field.name);
    }
  }
  held_ = std::make_shared<k::Entries>(options);
  for (const k::Entry& entry : *held_) {
    if (!std::ranges::count(known, entry.name)) fail_unknown("option", entry.name, known);
    entries_.push_back(entry);
  }
}

// Of two entries with one name, the last counts.
std::optional<View> OptionSet::find(std::string_view name) const {
  const auto found = std::ranges::find(entries_.rbegin(), entries_.rend(), name, &k::Entry::name);
  return found == entries_.rend() ? std::nullopt : std::optional(found->value);
}

void OptionSet::remove(std::string_view name) {
  std::erase_if(entries_, [&](const k::Entry& entry) { return entry.name == name; });
}

std::vector<k::Entry> OptionSet::entries_of(const args::Signature& signature) const {
  std::vector<k::Entry> own;
  std::ranges::copy_if(entries_, std::back_inserter(own), [&](const k::Entry& entry) {
    return std::ranges::count(signature.fields(), entry.name, &args::Field::name) > 0;
  });
  return own;
}

}  // namespace kiln::api
