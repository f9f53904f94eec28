// Sockets on 127.0.0.1: the handshake, and whole messages in and out.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <string>

namespace tick {

class Client {
 public:
  explicit Client(int socket) : socket_(socket) {}
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  // Queues what the socket does not take at once, so a slow subscriber holds nobody up.
  void send(std::string_view bytes);

  // Waits until the queue is sent, and reads nothing meanwhile.
  void flush();

  // Discards the queue. The server closes the socket when the current message has been handled.
  void close() { closed_ = true; }

  const std::string& credentials() const { return credentials_; }

 private:
  friend class Server;
  void send_queued();

  int socket_;
  std::string credentials_, input_, output_;
  size_t sent_ = 0;
  bool greeted_ = false, closed_ = false, deaf_ = false;
};

class Server {
 public:
  struct Handlers {
    std::function<void(Client&, std::string_view message)> on_message;
    std::function<void(Client&)> on_close;
  };

  // Port 0 means any free one. With no credentials, any are accepted.
  Server(uint16_t port, std::optional<std::string> credentials);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  uint16_t port() const;
  [[noreturn]] void run(const Handlers& handlers);

 private:
  void accept_client();
  void receive(Client& client, const Handlers& handlers) const;
  void greet(Client& client) const;

  int listener_;
  std::optional<std::string> credentials_;
  std::list<Client> clients_;
};

}  // namespace tick
