// Lines of standard input. The buffer is our own, so the event loop can tell what it holds.
#include <unistd.h>

#include "host/host.h"
#include "ipc/byte_queue.h"
#include "ipc/descriptor.h"

namespace q {

std::optional<std::string> read_input_line(bool (*wait)()) {
  static ByteQueue unread;
  size_t end = 0;
  for (size_t searched = 0; (end = unread.bytes().find('\n', searched)) == std::string::npos;) {
    searched = unread.size();
    if (!wait()) return "";
    // `wait` may have run q that took input for itself.
    if (unread.size() != searched) {
      searched = 0;
      continue;
    }
    const auto count = read_some(STDIN_FILENO, unread.room());
    if (!count && unread.size() == 0) return std::nullopt;
    if (!count) break;
    unread.add(*count);
  }
  std::string line(unread.bytes().substr(0, end));
  unread.remove(std::min(line.size() + 1, unread.size()));
  return line;
}

}  // namespace q
