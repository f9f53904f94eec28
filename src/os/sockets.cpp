#include "os/sockets.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>

#include "base/error.h"

namespace kiln {

std::optional<std::string> loopback_address(const std::string& host) {
  if (host == "localhost") return "127.0.0.1";
  in_addr address{};
  const bool is_numeric = inet_pton(AF_INET, host.c_str(), &address) == 1;
  if (is_numeric && ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET) return host;
  return std::nullopt;
}

int listening_socket(const std::string& host, int port) {
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port)};
  inet_pton(AF_INET, host.c_str(), &address.sin_addr);
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int yes = 1;
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  if (bind(listener, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 &&
      listen(listener, SOMAXCONN) == 0) {
    return listener;
  }
  const std::string reason = std::strerror(errno);
  close(listener);
  fail("cannot listen on ", host, ":", port, ": ", reason);
}

}  // namespace kiln
