// `hopen`, `hclose`, and calls on a handle.
#include <cerrno>

#include "core/list.h"
#include "host/host.h"
#include "ipc/dispatch.h"
#include "ipc/file_handle.h"
#include "ipc/ipc.h"

namespace q {
namespace {

std::map<int32_t, FileHandle> open_files;

[[noreturn]] void fail_on_handle(std::string_view action, int64_t handle, int error) {
  const std::string subject = std::string(action) + std::to_string(handle);
  errno = error;
  fail_with_errno(subject);
}

// Zero, which is never open, for a number that no handle could have.
int32_t handle_number(int64_t number) {
  return number < -infinity_of<int32_t> || number > infinity_of<int32_t>
             ? 0
             : static_cast<int32_t>(std::abs(number));
}

std::shared_ptr<Connection> open_connection(const ProcessAddress& address) {
  auto connection = std::make_shared<Connection>(address);
  return connections[connection->handle()] = connection;
}

// It reads while it writes, or two processes that both sent a lot would wait for each other.
void wait_and_transfer(Connection& connection, Deadline deadline) {
  const short ready = wait_for(connection.handle(), connection.wanted_events(), deadline);
  if (!ready && interrupted.exchange(false))
    fail_on_handle("rcv handle: ", connection.handle(), EINTR);
  connection.transfer(ready);
}

// Any failure closes the connection, or a late response would be mistaken for the next call's.
template <class Step>
auto or_lose(Connection& connection, Step step) {
  try {
    return step();
  } catch (...) {
    lose_connection(connection);
    throw;
  }
}

void flush(Connection& connection) {
  connection.send_queued();
  while (connection.queued_bytes() > 0)
    or_lose(connection, [&] { wait_and_transfer(connection, never); });
  // The event loop closes the connection, after evaluating what the peer sent before it
  // disconnected.
  if (connection.send_error())
    fail_on_handle("snd handle: ", connection.handle(), connection.send_error());
}

Message await_message(Connection& connection, Deadline deadline) {
  return or_lose(connection, [&] {
    if (connection.is_open()) connection.send_queued();
    while (!connection.is_open() || !connection.has_message()) {
      if (!connection.is_open() || connection.has_ended())
        fail("close handle: " + std::to_string(connection.handle()));
      wait_and_transfer(connection, deadline);
    }
    return connection.take_message();
  });
}

Value contents(Message message) {
  if (!message.value) fail(message.error);
  return std::move(message.value);
}

Value request(Connection& connection, const Value& x, Deadline deadline) {
  connection.queue(MessageKind::sync, x);
  for (;;) {
    Message message = await_message(connection, deadline);
    if (message.kind == MessageKind::response) return contents(std::move(message));
    dispatch(connection, message);
  }
}

}  // namespace

Value open_handle(const Value& target) {
  check_unsealed();
  if ((target.is(-type::int32) || target.is(-type::int64)) && to_integer(target) == 0)
    return int32(0);
  const auto address = read_address(target);
  if (const auto* process = std::get_if<ProcessAddress>(&address))
    return int32(open_connection(*process)->handle());
  FileHandle file(std::get<std::string>(address));
  const int32_t handle = file.handle();
  open_files.emplace(handle, std::move(file));
  return int32(handle);
}

Value close_handle(const Value& handle) {
  check_unsealed();
  const int64_t given = to_integer(handle);
  const int32_t number = handle_number(given);
  if (const auto found = connections.find(number); found != connections.end()) {
    const auto connection = found->second;
    forget_connection(*connection);
  } else if (open_files.erase(number) == 0) {
    if (given >= -2 && given <= 2) fail("domain");
    fail_on_handle("close handle: ", given, EBADF);
  }
  return identity();
}

Value apply_open_handle(const Value& handle, const Value& x) {
  check_unsealed();
  const int64_t given = to_integer(handle);
  const int32_t number = handle_number(given);
  if (const auto file = open_files.find(number); file != open_files.end()) {
    file->second.append(x, given < 0);
    return handle;
  }
  const auto found = connections.find(number);
  if (found == connections.end())
    fail_on_handle("Cannot write to handle ", number ? number : given, EBADF);
  const auto connection = found->second;
  if (given > 0)
    return x.is_identity() ? contents(await_message(*connection, never))
                           : request(*connection, x, never);
  x.is_identity() ? flush(*connection) : connection->queue(MessageKind::async, x);
  return identity();
}

Value one_shot_request(const Value& name, Arguments arguments) {
  check_unsealed();
  const bool takes_address = name->s == std::string_view("::");
  const auto address = read_address(takes_address ? arguments[0] : name);
  const auto* process = std::get_if<ProcessAddress>(&address);
  if (!process) fail("nyi");  // indexing a file
  if (arguments.size() != (takes_address ? 2 : 1)) fail("rank");
  struct Closer {
    std::shared_ptr<Connection> connection;
    ~Closer() { forget_connection(*connection); }
  } const closer{open_connection(*process)};
  return request(*closer.connection, arguments.back(), process->deadline);
}

Value queued_bytes_by_handle() {
  std::vector<int32_t> handles;
  std::vector<int64_t> sizes;
  for (const auto& [handle, connection] : connections) {
    handles.push_back(handle);
    sizes.push_back(static_cast<int64_t>(connection->queued_bytes()));
  }
  return make_dictionary(vector_of(type::int32, handles), vector_of(type::int64, sizes));
}

}  // namespace q
