#include "args/q_code.h"

#include "k/results.h"

namespace kiln::args {

QCode QCode::of_lambda(View lambda) {
  const Value serialised = k::serialised(lambda, "keeping a lambda");
  QCode result{.form = Form::lambda, .code = "-9!0x"};
  result.bytes.assign(static_cast<const char*>(serialised.view().data()),
                      serialised.view().count());
  constexpr std::string_view digits = "0123456789abcdef";
  for (const char each : result.bytes) {
    const auto byte = static_cast<unsigned char>(each);
    result.code += {digits[byte / 16], digits[byte % 16]};
  }
  // The message's header and the type come first, then the namespace, and then a string.
  constexpr size_t namespace_start = 9, string_header = 6;
  result.source = result.bytes.substr(result.bytes.find('\0', namespace_start) + 1 + string_header);
  return result;
}

std::optional<QCode> Codec<QCode>::read(View value, Objects&) {
  if (value.type() == k::type::lambda) return QCode::of_lambda(value);
  if (const auto name = value.symbol()) return QCode{QCode::Form::name, *name, *name, ""};
  if (const auto code = value.string()) return QCode{QCode::Form::string, *code, *code, ""};
  return std::nullopt;
}

Value Codec<QCode>::write(const QCode& item) {
  if (item.form == QCode::Form::name) return k::symbol(item.code);
  if (item.form == QCode::Form::string) return k::string(item.code);
  const Value bytes = k::simple_list(k::type::byte, std::ssize(item.bytes), item.bytes.data());
  return k::deserialised(bytes, "restoring a lambda");
}

}  // namespace kiln::args
