#include "ops/aten/catalog.h"

#include <map>

#include "base/error.h"
#include "ops/aten/refusals.h"

namespace kiln::ops::aten {
namespace {

// The overloads that q could call, by operator and then by overload.
using Catalog = std::map<std::string, std::map<std::string, Schema, std::less<>>, std::less<>>;

const Catalog& catalog() {
  static const Catalog operators = [] {
    constexpr std::string_view prefix = "aten::";
    auto& dispatcher = c10::Dispatcher::singleton();
    Catalog found;
    for (const c10::OperatorName& name : dispatcher.getAllOpNames()) {
      const auto handle = dispatcher.findSchema(name);
      if (!handle || !name.name.starts_with(prefix)) continue;
      const std::string plain_name = name.name.substr(prefix.size());
      auto& overloads = found[plain_name];
      if (refusal_of(plain_name)) continue;
      if (auto schema = Schema::of(*handle)) {
        overloads.emplace(name.overload_name, std::move(*schema));
      }
    }
    return found;
  }();
  return operators;
}

std::string_view without_overload(std::string_view name) { return name.substr(0, name.find('.')); }

}  // namespace

bool exists(std::string_view name) { return catalog().contains(without_overload(name)); }

Schemas find(std::string_view name) {
  const std::string_view family = without_overload(name);
  const auto found = catalog().find(family);
  if (found == catalog().end()) fail_unknown("operator", family, callable_names());
  if (const Refusal* refusal = refusal_of(family)) fail(family, " is refused: ", refusal->reason);
  if (found->second.empty()) fail(family, " takes or gives a type that q has no value for");
  Schemas schemas;
  std::vector<std::string> others;
  for (const Schema& schema : std::views::values(found->second)) {
    if (name == family || name == schema.full_name()) {
      schemas.push_back(&schema);
    } else {
      others.push_back(schema.full_name());
    }
  }
  if (schemas.empty()) {
    fail("there is no overload `", name.substr(0, 100), " that q can call; there are ",
         joined(others, ", "));
  }
  return schemas;
}

std::vector<std::string> callable_names() {
  std::vector<std::string> names;
  for (const auto& [name, overloads] : catalog()) {
    if (!overloads.empty()) names.push_back(name);
  }
  return names;
}

}  // namespace kiln::ops::aten
