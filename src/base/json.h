// JSON that comes from anyone, and the q values that JSON has no exact form for.
// Code that builds or reads a Json also includes <nlohmann/json.hpp>.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

using Json = nlohmann::json;

inline constexpr size_t max_json_depth = 64;
// Two bytes of text can take a hundred as a value.
inline constexpr size_t max_json_values = 1 << 22;

// Refuses repeated keys and what is past those limits too. A Json sorts its keys, so `outer_keys`
// receives those of the outermost object as they were written.
void check_json(std::string_view source, std::vector<std::string>* outer_keys = nullptr);
// Checks it first.
Json parse_json(std::string_view source, std::vector<std::string>* outer_keys = nullptr);

bool is_utf8(std::string_view bytes);
// For errors: text from a file, quoted, on one line, and cut short if it is long.
std::string excerpt(const Json& value);

// Any bytes: a string if they are UTF-8, and otherwise {"bytes":[..]}.
Json text_to_json(std::string_view bytes);
// Any float, exactly: a number, or "nan", "inf" or "-inf".
Json number_to_json(double number);

// These fail with what was expected and what came. Json's own `get` would convert silently, and
// its loops take a lone value as a list of one.
std::string text_from_json(const Json& value);
// Text that a q symbol can hold.
std::string symbol_from_json(const Json& value);
double number_from_json(const Json& value);
int64_t integer_from_json(const Json& value);
bool boolean_from_json(const Json& value);
std::vector<int64_t> integers_from_json(const Json& value);
const std::vector<Json>& items_of(const Json& array);
const Json& member_of(const Json& object, std::string_view key);

}  // namespace kiln
