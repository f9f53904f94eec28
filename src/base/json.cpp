#include "base/json.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "base/error.h"

namespace kiln {
namespace {

// A validating pass that builds nothing. It limits depth, since Json's copy, compare and print
// recurse.
class JsonInspector final : public nlohmann::json_sax<Json> {
 public:
  explicit JsonInspector(std::vector<std::string>* outer_keys) : outer_keys_(outer_keys) {}

  bool null() override { return count_value(); }
  bool boolean(bool) override { return count_value(); }
  bool number_integer(int64_t) override { return count_value(); }
  bool number_unsigned(uint64_t) override { return count_value(); }
  bool number_float(double, const std::string&) override { return count_value(); }
  bool string(std::string&) override { return count_value(); }
  bool binary(binary_t&) override { return count_value(); }
  bool start_array(size_t size) override { return start_object(size); }
  bool end_array() override { return end_object(); }

  bool start_object(size_t) override {
    if (open_.size() == max_json_depth) fail("JSON nests past the limit of ", max_json_depth);
    open_.emplace_back();
    return count_value();
  }

  bool end_object() override {
    open_.pop_back();
    return true;
  }

  bool key(std::string& name) override {
    if (!open_.back().insert(name).second) fail("the key ", excerpt(name), " comes twice");
    if (outer_keys_ && open_.size() == 1) outer_keys_->push_back(name);
    return true;
  }

  bool parse_error(size_t position, const std::string&, const Json::exception&) override {
    fail("invalid JSON at byte ", position);
  }

 private:
  bool count_value() {
    if (++values_ > max_json_values) fail("JSON has values past the limit of ", max_json_values);
    return true;
  }

  size_t values_ = 0;
  std::vector<std::string>* outer_keys_;
  std::vector<std::unordered_set<std::string>> open_;
};

[[noreturn]] void fail_json(std::string_view expected, const Json& value) {
  fail("expected ", expected, ", got ", excerpt(value));
}

}  // namespace

void check_json(std::string_view source, std::vector<std::string>* outer_keys) {
  // The parser would treat a zero byte as the end, and ignore what follows.
  if (const size_t zero = source.find('\0'); zero != std::string_view::npos) {
    fail("invalid JSON at byte ", zero + 1);
  }
  JsonInspector inspector(outer_keys);
  Json::sax_parse(source, &inspector);
}

Json parse_json(std::string_view source, std::vector<std::string>* outer_keys) {
  check_json(source, outer_keys);
  return Json::parse(source);
}

bool is_utf8(std::string_view bytes) {
  const Json value = bytes;
  return value.dump(-1, ' ', false, Json::error_handler_t::ignore) ==
         value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string excerpt(const Json& value) {
  constexpr size_t longest = 120;
  const std::string whole = value.dump(-1, ' ', true, Json::error_handler_t::replace);
  return whole.size() <= longest ? whole : whole.substr(0, longest) + "..";
}

Json text_to_json(std::string_view bytes) {
  if (is_utf8(bytes)) return bytes;
  return Json::object({{"bytes", std::vector<uint8_t>(bytes.begin(), bytes.end())}});
}

Json number_to_json(double number) {
  if (std::isfinite(number)) return number;
  return std::isnan(number) ? "nan" : number > 0 ? "inf" : "-inf";
}

std::string text_from_json(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (!value.contains("bytes")) fail_json("text", value);
  std::string bytes;
  for (const int64_t byte : integers_from_json(value["bytes"])) {
    if (byte < 0 || byte > UINT8_MAX) fail_json("text", value);
    bytes.push_back(static_cast<char>(byte));
  }
  return bytes;
}

std::string symbol_from_json(const Json& value) {
  std::string name = text_from_json(value);
  if (name.find('\0') != std::string::npos) fail("the name ", excerpt(value), " has a zero");
  return name;
}

double number_from_json(const Json& value) {
  if (value.is_number()) return value.get<double>();
  for (const double special : {std::nan(""), HUGE_VAL, -HUGE_VAL}) {
    if (value == number_to_json(special)) return special;
  }
  fail_json("a number", value);
}

int64_t integer_from_json(const Json& value) {
  const bool too_large = value.is_number_unsigned() && value.get<uint64_t>() > INT64_MAX;
  if (!value.is_number_integer() || too_large) fail_json("a long", value);
  return value.get<int64_t>();
}

bool boolean_from_json(const Json& value) {
  if (!value.is_boolean()) fail_json("a boolean", value);
  return value.get<bool>();
}

std::vector<int64_t> integers_from_json(const Json& value) {
  std::vector<int64_t> integers;
  integers.reserve(value.size());
  for (const Json& item : items_of(value)) integers.push_back(integer_from_json(item));
  return integers;
}

const std::vector<Json>& items_of(const Json& array) {
  if (!array.is_array()) fail_json("a list", array);
  return array.get_ref<const Json::array_t&>();
}

const Json& member_of(const Json& object, std::string_view key) {
  if (!object.contains(key)) fail_json(text("an object with ", excerpt(key)), object);
  return object[key];
}

}  // namespace kiln
