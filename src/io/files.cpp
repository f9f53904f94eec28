#include "io/files.h"

#include <system_error>

namespace kiln::io {

void fail_system(std::string_view action, const Path& path) {
  const std::string reason = std::generic_category().message(errno);
  fail("cannot ", action, " ", path.string(), ": ", reason);
}

}  // namespace kiln::io
