// Parsing untrusted JSON, and encoding the q values that JSON has no exact form for. Code that
// builds or reads a Json also includes <nlohmann/json.hpp>.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

using Json = nlohmann::json;

inline constexpr size_t max_json_depth = 64;
// Bounds memory: two bytes of text can take a hundred bytes once parsed.
inline constexpr size_t max_json_values = 1 << 22;

// Fails on bad syntax, a repeated key, or input past the two limits above. A Json sorts its keys,
// so `outer_keys` receives the outermost object's keys in the order they were written.
void check_json(std::string_view source, std::vector<std::string>* outer_keys = nullptr);
// Calls `check_json` first.
Json parse_json(std::string_view source, std::vector<std::string>* outer_keys = nullptr);

bool is_utf8(std::string_view bytes);
// For errors: text from a file, quoted, on one line, and cut short if it is long.
std::string excerpt(const Json& value);

// Any bytes: a string if they are UTF-8, and otherwise {"bytes":[..]}.
Json text_to_json(std::string_view bytes);
// Any float, exactly: a number, or "nan", "inf" or "-inf".
Json number_to_json(double number);

// These fail with what was expected and what was found. Json's own `get` would convert silently,
// and iterating over a Json treats a scalar as a list of one.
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
