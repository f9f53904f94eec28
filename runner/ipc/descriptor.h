// Sockets, open files and signals. descriptor.cpp holds all of the client's system calls.
#pragma once

#include <poll.h>

#include <chrono>
#include <optional>

#include "core/value.h"

namespace q {

using Deadline = std::chrono::steady_clock::time_point;
inline constexpr Deadline never = Deadline::max();

// Owns a file descriptor. Its number is the q handle, so it is never 0, 1 or 2.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// A TCP socket that never blocks. Signals 'hop or 'timeout.
Descriptor connect_socket(const std::string& host, uint16_t port, Deadline deadline);

// How many bytes were transferred, which may be 0. Empty once the stream has ended or broken.
std::optional<size_t> read_some(int descriptor, std::span<char> room);
std::optional<size_t> send_some(const Descriptor& socket, std::string_view bytes);

// Returns when a descriptor is ready, the deadline passes or a signal arrives.
void wait_for(std::span<pollfd> descriptors, Deadline deadline);

// What a descriptor has become ready for; 0 on Ctrl-C. Signals 'timeout at the deadline.
short wait_for(int descriptor, short events, Deadline deadline);

// These signal what the operating system reports about `path`.
Descriptor open_to_read(const std::string& path);
Descriptor open_to_update(const std::string& path);
size_t size_of(const Descriptor& file, const std::string& path);
size_t read_at(const Descriptor& file, size_t offset, std::span<char> room,
               const std::string& path);
void write_at(const Descriptor& file, size_t offset, std::string_view bytes,
              const std::string& path);
void write_at_end(const Descriptor& file, std::string_view bytes, const std::string& path);

std::string user_name();

// Catches SIGTERM, and SIGINT too at a terminal.
void catch_signals(bool interactive);
bool termination_requested();

// A descriptor that becomes readable when any thread catches a signal. Negative until
// `catch_signals`.
int signal_descriptor();
void clear_signal_descriptor();

}  // namespace q
