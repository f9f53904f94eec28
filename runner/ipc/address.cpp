#include "ipc/address.h"

#include <charconv>

#include "core/list.h"

namespace q {
namespace {

constexpr const char* loopback = "127.0.0.1";

uint16_t checked_port(int64_t number) {
  if (number < 1 || number > UINT16_MAX) fail("domain");
  return static_cast<uint16_t>(number);
}

// Removes the text up to the next colon, and the colon.
std::string_view take_field(std::string_view& text) {
  const std::string_view field = text.substr(0, text.find(':'));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

std::variant<ProcessAddress, std::string> read_address_text(std::string_view text) {
  if (!text.starts_with(':') || text.find('\0') != std::string_view::npos) fail("domain");
  text.remove_prefix(1);
  for (const char* scheme : {"unix://", "unixs://", "tcps://", "fifo://", "ws://", "wss://"}) {
    if (text.starts_with(scheme)) fail("nyi");
  }
  const bool has_host = text.find(':') != std::string_view::npos;
  if (!has_host && text.find_first_not_of("0123456789") != std::string_view::npos)
    return std::string(text);
  const std::string_view host = has_host ? take_field(text) : "", port = take_field(text);
  int64_t number = 0;
  if (std::from_chars(port.data(), port.data() + port.size(), number).ptr !=
      port.data() + port.size())
    fail("domain");
  return ProcessAddress{host.empty() ? loopback : std::string(host), checked_port(number),
                        text.empty() ? user_name() : std::string(text)};
}

}  // namespace

std::variant<ProcessAddress, std::string> read_address(const Value& target) {
  if (target.is(type::character)) return read_address_text(target.text());
  if (target.is(-type::symbol)) return read_address_text(target->s);
  if (target.is_scalar())
    return ProcessAddress{loopback, checked_port(to_integer(target)), user_name()};
  if (!target.is_array() || target.size() != 2) fail("type");
  const Value place = item(target, 0);
  if (!place.is_scalar() && !place.is(type::character)) fail("type");
  auto address = read_address(place);
  auto* process = std::get_if<ProcessAddress>(&address);
  if (!process) fail("type");
  const int64_t timeout = to_integer(item(target, 1));
  if (timeout > 0 && timeout < infinity_of<int32_t>)
    process->deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(timeout);
  return address;
}

}  // namespace q
