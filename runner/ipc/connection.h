// A connection to a kdb+ process: its handshake, and its queues of messages in each direction.
#pragma once

#include <map>
#include <memory>

#include "ipc/address.h"
#include "ipc/byte_queue.h"
#include "ipc/message.h"

namespace q {

struct Message {
  MessageKind kind;
  Value value;        // empty for an error, or for a value that the runner cannot represent
  std::string error;  // why `value` is empty
};

class Connection {
 public:
  // Signals 'hop, 'timeout or 'access.
  explicit Connection(const ProcessAddress& address);

  int32_t handle() const { return handle_; }
  bool is_open() const { return static_cast<bool>(socket_); }
  void close() { socket_ = {}; }

  void queue(MessageKind kind, const Value& x);
  void queue_error(std::string_view text);
  size_t queued_bytes() const { return output_.size() - sent_; }

  // Sends as much of the queue as the socket takes at once.
  void send_queued();
  // Why a send failed, or 0. What is queued after a failure is discarded.
  int send_error() const { return send_error_; }

  // What to poll for, and what to do about the result.
  short wanted_events() const;
  void transfer(short ready_events);

  // Whether `take_message` will return a message or signal.
  bool has_message() const;
  // Signals if the stream is corrupt, after which the connection is unusable.
  Message take_message();
  // Whether the peer has closed. Messages that it sent earlier may remain.
  bool has_ended() const { return ended_; }

 private:
  void shake_hands(const ProcessAddress& address);

  Descriptor socket_;
  int32_t handle_;
  ByteQueue input_;
  std::string output_;
  size_t sent_ = 0;
  int send_error_ = 0;
  bool ended_ = false;
};

// The open connections, by handle. Code that runs q must hold a shared_ptr, since q may `hclose`.
inline std::map<int32_t, std::shared_ptr<Connection>> connections;

}  // namespace q
