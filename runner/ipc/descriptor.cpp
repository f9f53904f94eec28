#include "ipc/descriptor.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pwd.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <memory>

#include "host/host.h"

namespace q {
namespace {

std::atomic<bool> terminating = false;
std::atomic<int> signal_counter = -1;

void note_signal(int number) {
  if (number == SIGTERM && !session.defers_termination) {
    std::signal(SIGTERM, SIG_DFL);
    std::raise(SIGTERM);
    return;
  }
  (number == SIGTERM ? terminating : interrupted) = true;
  const int earlier = errno;
  const uint64_t one = 1;
  [[maybe_unused]] const ssize_t written = write(signal_counter, &one, sizeof one);
  errno = earlier;
}

int above_standard_streams(int number) {
  if (number < 0 || number > STDERR_FILENO) return number;
  const int moved = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(number);
  return moved;
}

bool is_worth_retrying(int error) { return error == EAGAIN || error == EINTR; }

// Gives 0, or the number of the error.
int connect_to(const Descriptor& socket, const addrinfo& address, Deadline deadline) {
  if (connect(socket.number(), address.ai_addr, address.ai_addrlen) == 0) return 0;
  if (errno != EINPROGRESS) return errno;
  while (!wait_for(socket.number(), POLLOUT, deadline)) check_interrupt();
  int error = 0;
  socklen_t size = sizeof error;
  return getsockopt(socket.number(), SOL_SOCKET, SO_ERROR, &error, &size) == 0 ? error : errno;
}

Descriptor open_descriptor(const std::string& path, int flags) {
  Descriptor file(open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!file) fail_with_errno(path);
  return file;
}

}  // namespace

Descriptor::Descriptor(int number) : number_(above_standard_streams(number)) {}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor connect_socket(const std::string& host, uint16_t port, Deadline deadline) {
  const addrinfo wanted{
      .ai_flags = AI_NUMERICSERV, .ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found))
    fail(std::string("hop. OS reports: ") + gai_strerror(error));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> addresses(found, freeaddrinfo);
  int error = 0;
  for (const addrinfo* address = found; address; address = address->ai_next) {
    Descriptor result(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    error = result ? connect_to(result, *address, deadline) : errno;
    if (error != 0) continue;
    const int on = 1;
    setsockopt(result.number(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(result.number(), SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
    return result;
  }
  errno = error;
  fail_with_errno("hop");
}

std::optional<size_t> read_some(int descriptor, std::span<char> room) {
  const ssize_t count = read(descriptor, room.data(), room.size());
  if (count > 0) return count;
  if (count < 0 && is_worth_retrying(errno)) return 0;
  return std::nullopt;
}

std::optional<size_t> send_some(const Descriptor& socket, std::string_view bytes) {
  const ssize_t count = send(socket.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  if (count >= 0) return count;
  if (is_worth_retrying(errno)) return 0;
  return std::nullopt;
}

void wait_for(std::span<pollfd> descriptors, Deadline deadline) {
  timespec left{};
  if (deadline != never) {
    const int64_t nanoseconds = std::max<int64_t>(
        0, std::chrono::nanoseconds(deadline - std::chrono::steady_clock::now()).count());
    left = {nanoseconds / std::nano::den, nanoseconds % std::nano::den};
  }
  for (pollfd& descriptor : descriptors) descriptor.revents = 0;
  if (ppoll(descriptors.data(), descriptors.size(), deadline == never ? nullptr : &left, nullptr) <
          0 &&
      errno != EINTR)
    fail_with_errno("poll");
}

short wait_for(int descriptor, short events, Deadline deadline) {
  std::array<pollfd, 2> both = {{{descriptor, events, 0}, {signal_descriptor(), POLLIN, 0}}};
  while (!interrupted) {
    wait_for(both, deadline);
    if (both[1].revents) clear_signal_descriptor();
    if (deadline != never && std::chrono::steady_clock::now() >= deadline) fail("timeout");
    if (both[0].revents) return both[0].revents;
  }
  return 0;
}

Descriptor open_to_read(const std::string& path) { return open_descriptor(path, O_RDONLY); }

Descriptor open_to_update(const std::string& path) {
  return open_descriptor(path, O_RDWR | O_CREAT);
}

size_t size_of(const Descriptor& file, const std::string& path) {
  struct stat status{};
  if (fstat(file.number(), &status) != 0) fail_with_errno(path);
  return status.st_size;
}

size_t read_at(const Descriptor& file, size_t offset, std::span<char> room,
               const std::string& path) {
  const ssize_t count = pread(file.number(), room.data(), room.size(), offset);
  if (count < 0) fail_with_errno(path);
  return count;
}

void write_at(const Descriptor& file, size_t offset, std::string_view bytes,
              const std::string& path) {
  if (pwrite(file.number(), bytes.data(), bytes.size(), offset) != std::ssize(bytes))
    fail_with_errno(path);
}

// O_APPEND would make `write_at` append too, so each write asks for it by itself.
void write_at_end(const Descriptor& file, std::string_view bytes, const std::string& path) {
  while (!bytes.empty()) {
    const iovec part{const_cast<char*>(bytes.data()), bytes.size()};
    ssize_t count = pwritev2(file.number(), &part, 1, -1, RWF_APPEND);
    if (count < 0 && errno == EOPNOTSUPP) {
      lseek(file.number(), 0, SEEK_END);
      count = write(file.number(), bytes.data(), bytes.size());
    }
    if (count < 0) fail_with_errno(path);
    bytes.remove_prefix(count);
  }
}

std::string user_name() {
  const passwd* user = getpwuid(geteuid());
  return user ? user->pw_name : "";
}

void catch_signals(bool interactive) {
  signal_counter = above_standard_streams(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  std::signal(SIGTERM, note_signal);
  if (interactive) std::signal(SIGINT, note_signal);
}

bool termination_requested() { return terminating; }

int signal_descriptor() { return signal_counter; }

void clear_signal_descriptor() {
  eventfd_t count = 0;
  eventfd_read(signal_counter, &count);
}

}  // namespace q
