#include "args/json_options.h"

#include <nlohmann/json.hpp>
#include <unordered_map>

namespace kiln::args {
namespace {

constexpr std::string_view special_keys[] = {"$float", "$symbol", "$string", "$type", "$entries"};

Json record_option_value(View value) {
  if (value.is_dictionary()) {
    Json object = Json::object();
    for (const auto& [name, item] : k::Entries(value)) {
      if (is_utf8(name) && !std::ranges::count(special_keys, name)) {
        object[name] = record_option_value(item);
      } else {
        object["$entries"].push_back(Json::array({text_to_json(name), record_option_value(item)}));
      }
    }
    return object;
  }
  if (value.is_null()) return Json::array();            // options read both as nothing
  if (value.type() == k::type::lambda) return nullptr;  // code is never saved
  if (const auto flag = value.boolean()) return *flag;
  if (const auto name = value.symbol()) {
    return is_utf8(*name) ? Json(*name) : Json{{"$symbol", text_to_json(*name)}};
  }
  if (const auto characters = value.string(); characters && value.is_list()) {
    return string_option_to_json(*characters);
  }
  if (value.type() == -k::type::int64) {
    return value.raw()->j == kdb::null_long ? Json() : Json(value.raw()->j);
  }
  if (value.type() == -k::type::float64) {
    const double number = value.raw()->f;
    return std::isfinite(number) ? Json(number) : Json{{"$float", number_to_json(number)}};
  }
  if (value.is_atom()) {
    const std::string_view bytes(static_cast<const char*>(value.data()),
                                 k::item_size(-value.type()));
    return {{"$type", -value.type()}, {"value", text_to_json(bytes)}};
  }
  if (!value.is_list() && !value.is_table()) fail("cannot save ", k::describe(value));
  Json list = Json::array();
  for (const View item : k::Items(value)) list.push_back(record_option_value(item));
  return list;
}

Value load_plain_atom(const Json& record) {
  const int64_t type = integer_from_json(record["$type"]);
  const std::string bytes = text_from_json(member_of(record, "value"));
  if (type < k::type::byte || type == k::type::symbol || type > k::type::time ||
      bytes.size() != k::item_size(static_cast<int>(type))) {
    fail("expected a number, a character or a time, got ", excerpt(record));
  }
  return k::atom(static_cast<int>(type), bytes.data());
}

Value load_option_value(const Json& record) {
  if (record.is_null()) return k::integer(kdb::null_long);
  if (record.is_boolean()) return k::boolean(record.get<bool>());
  if (record.is_number_integer()) return k::integer(integer_from_json(record));
  if (record.is_number()) return k::number(record.get<double>());
  if (record.is_string()) return k::symbol(symbol_from_json(record));
  if (record.contains("$float")) return k::number(number_from_json(record["$float"]));
  if (record.contains("$symbol")) return k::symbol(symbol_from_json(record["$symbol"]));
  if (record.contains("$string")) return k::string(text_from_json(record["$string"]));
  if (record.contains("$type")) return load_plain_atom(record);
  if (record.is_array()) {
    // Collapsing also stops a list of one long from being mistaken for a handle.
    k::List list;
    for (const Json& item : record) list.add(load_option_value(item));
    return std::move(list).collapsed();
  }
  k::Dictionary named;
  for (const auto& [name, item] : record.items()) {
    if (name != "$entries") {
      named.add(symbol_from_json(name), load_option_value(item));
      continue;
    }
    for (const Json& entry : items_of(item)) {
      named.add(symbol_from_json(entry.at(0)), load_option_value(entry.at(1)));
    }
  }
  return std::move(named).finish();
}

// Lets a Signature, which reads q values, be given C++ objects that have no handle.
class StandIns final : public Objects {
 public:
  Value add(const std::any& object) {
    Value stand_in = k::integers(std::vector<int64_t>{});
    objects_.emplace(stand_in.view().raw(), object);
    return stand_in;
  }

  std::any resolve(View value) override {
    const auto found = objects_.find(value.raw());
    return found == objects_.end() ? std::any() : found->second;
  }
  std::string describe(View value) override {
    return objects_.contains(value.raw()) ? "a tensor" : k::describe(value);
  }
  std::optional<Value> dimension_indices(View) override { return std::nullopt; }

 private:
  std::unordered_map<const void*, std::any> objects_;
};

}  // namespace

Json options_to_json(const Signature& signature, const Options& options,
                     const std::vector<bool>& shown) {
  return record_option_value(signature.dump(options, shown));
}

Options options_from_json(const Signature& signature, const Json& record,
                          const std::vector<std::pair<std::string, std::any>>& tensors) {
  if (!record.is_object()) fail("expected options by name, got ", excerpt(record));
  StandIns stand_ins;
  k::Dictionary named;
  for (const auto& [name, item] : record.items()) {
    named.add(signature.field(name).name, load_option_value(item));
  }
  for (const auto& [name, tensor] : tensors) named.add(name, stand_ins.add(tensor));
  const Value dictionary = std::move(named).finish();
  const View argument = dictionary;
  return signature.bind({&argument, 1}, stand_ins);
}

Json string_option_to_json(const std::string& characters) {
  return {{"$string", text_to_json(characters)}};
}

}  // namespace kiln::args
