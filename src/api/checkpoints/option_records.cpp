#include "api/checkpoints/option_records.h"

#include "api/call.h"
#include "tensor/weight_codecs.h"

namespace kiln::api {
namespace {

constexpr std::string_view special_keys[] = {"$float", "$symbol", "$string", "$type", "$entries"};

Json record_option_value(View value) {
  if (value.is_dictionary()) {
    Json object = Json::object();
    for (const auto& [name, item] : k::Entries(value)) {
      if (io::is_utf8(name) && !std::ranges::count(special_keys, name)) {
        object[name] = record_option_value(item);
      } else {
        object["$entries"].push_back(
            Json::array({io::text_to_json(name), record_option_value(item)}));
      }
    }
    return object;
  }
  if (value.is_null()) return Json::array();            // options read both as nothing
  if (value.type() == k::type::lambda) return nullptr;  // code is never saved
  if (const auto flag = value.boolean()) return *flag;
  if (const auto name = value.symbol()) {
    return io::is_utf8(*name) ? Json(*name) : Json{{"$symbol", io::text_to_json(*name)}};
  }
  if (const auto characters = value.string(); characters && value.is_list()) {
    return record_string_option(*characters);
  }
  if (value.type() == -k::type::int64) {
    return value.raw()->j == kdb::null_long ? Json() : Json(value.raw()->j);
  }
  if (value.type() == -k::type::float64) {
    const double number = value.raw()->f;
    return std::isfinite(number) ? Json(number) : Json{{"$float", io::number_to_json(number)}};
  }
  if (value.is_atom()) {
    const std::string_view bytes(static_cast<const char*>(value.data()),
                                 k::item_size(-value.type()));
    return {{"$type", -value.type()}, {"value", io::text_to_json(bytes)}};
  }
  if (!value.is_list() && !value.is_table()) fail("cannot save ", k::describe(value));
  Json list = Json::array();
  for (const View item : k::Items(value)) list.push_back(record_option_value(item));
  return list;
}

Value load_plain_atom(const Json& record) {
  const int64_t type = io::integer_from_json(record["$type"]);
  const std::string bytes = io::text_from_json(io::member_of(record, "value"));
  if (type < k::type::byte || type == k::type::symbol || type > k::type::time ||
      bytes.size() != k::item_size(static_cast<int>(type))) {
    fail("expected a number, a character or a time, got ", io::excerpt(record));
  }
  return k::atom(static_cast<int>(type), bytes.data());
}

Value load_option_value(const Json& record) {
  if (record.is_null()) return k::integer(kdb::null_long);
  if (record.is_boolean()) return k::boolean(record.get<bool>());
  if (record.is_number_integer()) return k::integer(io::integer_from_json(record));
  if (record.is_number()) return k::number(record.get<double>());
  if (record.is_string()) return k::symbol(symbol_from_json(record));
  if (record.contains("$float")) return k::number(io::number_from_json(record["$float"]));
  if (record.contains("$symbol")) return k::symbol(symbol_from_json(record["$symbol"]));
  if (record.contains("$string")) return k::string(io::text_from_json(record["$string"]));
  if (record.contains("$type")) return load_plain_atom(record);
  if (record.is_array()) {
    // Collapsing also keeps a list of one long from passing for a handle.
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
    for (const Json& entry : io::items_of(item)) {
      named.add(symbol_from_json(entry.at(0)), load_option_value(entry.at(1)));
    }
  }
  return std::move(named).finish();
}

}  // namespace

Json record_options(const args::Signature& signature, const args::Options& options) {
  std::vector<bool> shown;
  shown.reserve(signature.fields().size());
  for (const args::Field& field : signature.fields()) {
    const bool holds_tensors =
        is_tensor_option(field) || field.expected == args::Codec<args::Weights>::expected();
    shown.push_back(field.applies(options) && !holds_tensors);
  }
  return record_option_value(signature.dump(options, shown));
}

args::Options load_options(const args::Signature& signature, const Json& record,
                           const NamedTensors& tensor_options) {
  if (!record.is_object()) fail("expected options by name, got ", io::excerpt(record));
  // It never succeeds, so the handles that it makes are freed.
  Call temporary(Ownership::manual, {});
  k::Dictionary named;
  for (const auto& [name, item] : record.items()) {
    named.add(signature.field(name).name, load_option_value(item));
  }
  for (const auto& [name, tensor] : tensor_options) named.add(name, temporary.handle(tensor));
  const Value dictionary = std::move(named).finish();
  const View argument = dictionary;
  return signature.bind({&argument, 1}, temporary);
}

Json record_string_option(const std::string& characters) {
  return {{"$string", io::text_to_json(characters)}};
}

bool is_tensor_option(const args::Field& field) {
  return field.expected == args::Codec<Tensor>::expected() ||
         field.expected == args::Codec<args::Weight>::expected();
}

bool recorded_options_fit(const Json& open, const Json& settled) {
  if (open.is_null()) return true;
  if (!open.is_structured() || open.type() != settled.type()) return open == settled;
  if (open.size() != settled.size()) return false;
  for (auto a = open.begin(), b = settled.begin(); a != open.end(); ++a, ++b) {
    if ((open.is_object() && a.key() != b.key()) || !recorded_options_fit(*a, *b)) return false;
  }
  return true;
}

}  // namespace kiln::api
