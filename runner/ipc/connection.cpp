#include "ipc/connection.h"

#include <cerrno>

#include "host/host.h"

namespace q {
namespace {

// Compression, timestamps and guids, in messages of under 2 GB.
constexpr char capability = 3;

constexpr size_t most_kept_output_bytes = size_t{16} << 20;

Message decode_message(const MessageHeader& header, std::string_view body) {
  const Value expanded = header.compressed ? decompress(body) : Value();
  if (expanded) body = expanded.text();
  if (body[0] == static_cast<char>(type::error))
    return {header.kind, {}, std::string(body.substr(1, body.find('\0') - 1))};
  try {
    return {header.kind, decode_from_file(body)};
  } catch (const Error& error) {
    if (error.message == "badmsg") throw;
    return {header.kind, {}, error.message};
  }
}

}  // namespace

Connection::Connection(const ProcessAddress& address)
    : socket_(connect_socket(address.host, address.port, address.deadline)),
      handle_(socket_.number()) {
  shake_hands(address);
}

void Connection::shake_hands(const ProcessAddress& address) {
  output_ = address.credentials + capability + '\0';
  for (send_queued(); input_.size() == 0; check_interrupt()) {
    if (ended_) fail("access");
    transfer(wait_for(handle_, wanted_events(), address.deadline));
  }
  if (static_cast<uint8_t>(input_.bytes()[0]) > capability) {
    errno = EPROTO;
    fail_with_errno("hop");
  }
  input_.remove(1);
}

void Connection::queue(MessageKind kind, const Value& x) {
  append_message(output_, kind, x, most_message_bytes);
}

// An error is laid out as a symbol is, with another type.
void Connection::queue_error(std::string_view text) {
  const size_t start = output_.size();
  queue(MessageKind::response, symbol(text));
  output_[start + message_header_bytes] = static_cast<char>(type::error);
}

void Connection::send_queued() {
  if (queued_bytes() == 0) return;
  const auto count = send_some(socket_, std::string_view(output_).substr(sent_));
  if (!count) send_error_ = errno;
  sent_ += count.value_or(queued_bytes());
  // The rest is moved down only once it is the smaller part, which keeps the cost linear.
  if (sent_ < queued_bytes()) return;
  output_.erase(0, std::exchange(sent_, 0));
  if (output_.empty() && output_.capacity() > most_kept_output_bytes) output_.shrink_to_fit();
}

short Connection::wanted_events() const {
  return (ended_ ? 0 : POLLIN) | (queued_bytes() > 0 ? POLLOUT : 0);
}

void Connection::transfer(short ready_events) {
  if (ready_events & ~POLLIN) send_queued();
  if (ended_ || !(ready_events & ~POLLOUT)) return;
  // The queue grows with the bytes that arrive, not with the size that a header claims.
  const auto count = read_some(handle_, input_.room());
  input_.add(count.value_or(0));
  ended_ = !count;
}

bool Connection::has_message() const {
  if (input_.size() < message_header_bytes) return false;
  try {
    const size_t size = read_message_header(input_.bytes()).size;
    return size <= input_.size() || size > most_message_bytes;
  } catch (const Error&) {
    return true;
  }
}

Message Connection::take_message() {
  const MessageHeader header = read_message_header(input_.bytes());
  if (header.size > most_message_bytes) fail("limit");
  Message message =
      decode_message(header, input_.bytes().substr(0, header.size).substr(message_header_bytes));
  input_.remove(header.size);
  return message;
}

}  // namespace q
