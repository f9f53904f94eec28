#include "encoding/table.h"

#include <algorithm>

namespace kiln::data {
namespace {

struct TypeFacts {
  const char* name;
  Type type;
  int64_t tick_length = 0;
};

constexpr TypeFacts type_facts[] = {
    {"boolean", Type::boolean},
    {"guid", Type::guid},
    {"byte", Type::byte},
    {"short", Type::int16},
    {"int", Type::int32},
    {"long", Type::int64},
    {"real", Type::real},
    {"float", Type::float64},
    {"char", Type::character},
    {"symbol", Type::symbol},
    {"timestamp", Type::timestamp, 1},
    {"month", Type::month},
    {"date", Type::date, 86'400'000'000'000},
    {"datetime", Type::datetime, 1'000'000},
    {"timespan", Type::timespan, 1},
    {"minute", Type::minute, 60'000'000'000},
    {"second", Type::second, 1'000'000'000},
    {"time", Type::time, 1'000'000},
};

const TypeFacts& facts_of(Type type) {
  return *std::ranges::find(type_facts, type, &TypeFacts::type);
}

}  // namespace

const char* type_name(Type type) { return facts_of(type).name; }
Type type_named(std::string_view name) { return find_named(type_facts, "type", name).type; }
int64_t tick_length(Type type) { return facts_of(type).tick_length; }

}  // namespace kiln::data
