// What `hopen` is asked to open.
#pragma once

#include <variant>

#include "ipc/descriptor.h"

namespace q {

struct ProcessAddress {
  std::string host;
  uint16_t port = 0;
  std::string credentials;  // user:password
  Deadline deadline = never;
};

// A process, or the path of a file.
std::variant<ProcessAddress, std::string> read_address(const Value& target);

}  // namespace q
