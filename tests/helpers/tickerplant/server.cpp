#include "server.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <system_error>

#include "object.h"

namespace tick {
namespace {

constexpr char highest_capability = 3;

void switch_on(int socket, int level, int option) {
  const int on = 1;
  setsockopt(socket, level, option, &on, sizeof on);
}

}  // namespace

Client::~Client() { ::close(socket_); }

void Client::send(std::string_view bytes) {
  if (closed_ || deaf_) return;
  output_ += bytes;
  send_queued();
}

void Client::send_queued() {
  const ssize_t count =
      ::send(socket_, output_.data() + sent_, output_.size() - sent_, MSG_NOSIGNAL);
  // A client that has gone may still have messages here to be read.
  if (count < 0 && errno != EAGAIN && errno != EINTR) deaf_ = true;
  sent_ = deaf_ ? output_.size() : sent_ + std::max<ssize_t>(count, 0);
  if (sent_ * 2 >= output_.size()) output_.erase(0, std::exchange(sent_, 0));
}

void Client::flush() {
  for (pollfd waiting{socket_, POLLOUT, 0}; !output_.empty(); send_queued()) poll(&waiting, 1, -1);
}

Server::Server(uint16_t port, std::optional<std::string> credentials)
    : listener_(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0)),
      credentials_(std::move(credentials)) {
  switch_on(listener_, SOL_SOCKET, SO_REUSEADDR);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
  if (bind(listener_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener_, SOMAXCONN) != 0)
    throw std::system_error(errno, std::generic_category(), "port " + std::to_string(port));
}

Server::~Server() { close(listener_); }

uint16_t Server::port() const {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  getsockname(listener_, reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

void Server::accept_client() {
  const int socket = accept4(listener_, nullptr, nullptr, SOCK_NONBLOCK);
  if (socket < 0) return;
  switch_on(socket, IPPROTO_TCP, TCP_NODELAY);
  clients_.emplace_back(socket);
}

// The client sends user:password, its capability and a zero byte.
void Server::greet(Client& client) const {
  const size_t end = client.input_.find('\0');
  if (end == std::string::npos) return;
  if (end == 0) return client.close();
  client.credentials_ = client.input_.substr(0, end - 1);
  if (credentials_ && client.credentials_ != *credentials_) return client.close();
  client.send(std::string(1, std::min(client.input_[end - 1], highest_capability)));
  client.input_.erase(0, end + 1);
  client.greeted_ = true;
}

void Server::receive(Client& client, const Handlers& handlers) const {
  static std::array<char, 1 << 18> buffer;
  const ssize_t count = read(client.socket_, buffer.data(), buffer.size());
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
  if (count <= 0) return client.close();
  client.input_.append(buffer.data(), count);
  if (!client.greeted_) greet(client);
  std::string_view rest = client.input_;
  while (client.greeted_ && !client.closed_ && rest.size() >= header_bytes) {
    uint32_t size = 0;
    std::memcpy(&size, &rest[4], sizeof size);
    if (size <= header_bytes) return client.close();
    if (size > rest.size()) break;
    handlers.on_message(client, rest.substr(0, size));
    rest.remove_prefix(size);
  }
  client.input_.erase(0, client.input_.size() - rest.size());
}

void Server::run(const Handlers& handlers) {
  for (std::vector<pollfd> polled;; polled.clear()) {
    for (const Client& client : clients_) {
      const short events = POLLIN | (client.output_.empty() ? 0 : POLLOUT);
      polled.push_back({client.socket_, events, 0});
    }
    polled.push_back({listener_, POLLIN, 0});
    poll(polled.data(), polled.size(), -1);
    auto result = polled.begin();
    for (Client& client : clients_) {
      const short ready = result++->revents;
      if (ready & POLLOUT) client.send_queued();
      if (ready & ~POLLOUT) receive(client, handlers);
    }
    for (Client& client : clients_) {
      if (client.closed_) handlers.on_close(client);
    }
    clients_.remove_if([](const Client& client) { return client.closed_; });
    if (polled.back().revents) accept_client();
  }
}

}  // namespace tick
