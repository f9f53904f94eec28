// The one socket that Kiln opens itself, for the store through which ranks find each other.
#pragma once

#include <optional>
#include <string>

namespace kiln {

// The numeric address of a host that is on loopback. A job there should listen nowhere else.
std::optional<std::string> loopback_address(const std::string& host);

// Gives a descriptor that listens on this numeric IPv4 address alone. The caller owns it.
int listening_socket(const std::string& host, int port);

}  // namespace kiln
