#include "k/workspace.h"

#include <cmath>

#include "k/error.h"
#include "k/value.h"

namespace kiln::k {

double block_bytes(double item_bytes) {
  constexpr double header_bytes = 16;
  return std::exp2(std::ceil(std::log2(item_bytes + header_bytes)));
}

void check_workspace_has_room(double bytes) {
  constexpr double megabyte = 1 << 20;
  if (bytes < 4 * megabyte) return;
  const kdb::K answer = kdb::k(0, "\\w", kdb::K{});
  if (!answer) return;
  // It is an error on a secondary thread, where q runs no system commands.
  const auto figures = Value::adopt(answer).view().integers();
  if (!figures || figures->size() < 4) return;
  const auto used = static_cast<double>(figures->at(0));
  const auto limit = static_cast<double>(figures->at(3));
  if (limit == 0 || used + bytes <= limit) return;
  fail("the result would take ", std::ceil(bytes / megabyte), " MB, and q's -w leaves ",
       std::floor(std::max(limit - used, 0.0) / megabyte), " MB");
}

}  // namespace kiln::k
