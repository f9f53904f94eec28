#include <charconv>
#include <cstdlib>

#include "base/error.h"
#include "train/distributed/group.h"

namespace kiln::train {
namespace {

// q cannot unset a variable, so an empty one counts as unset.
std::string environment_text(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

int environment_number(const char* name, int least, int most, std::optional<int> if_unset = {}) {
  const std::string value = environment_text(name);
  if (value.empty() && if_unset) return *if_unset;
  int number = 0;
  const char* end = value.data() + value.size();
  const auto [stop, error] = std::from_chars(value.data(), end, number);
  if (error == std::errc() && stop == end && number >= least && number <= most) return number;
  fail("the environment variable ", name, " must be a number from ", least, " to ", most, ", got ",
       value.empty() ? "nothing" : value);
}

}  // namespace

Membership Membership::from_environment() {
  constexpr int most_ranks = 1 << 16;
  Membership member;
  if (environment_text("RANK").empty() && environment_text("WORLD_SIZE").empty()) return member;
  member.size = environment_number("WORLD_SIZE", 1, most_ranks);
  member.rank = environment_number("RANK", 0, member.size - 1);
  member.local_rank = environment_number("LOCAL_RANK", 0, member.size - 1, 0);
  if (member.size == 1) return member;
  member.address = environment_text("MASTER_ADDR");
  if (member.address.empty()) fail("the environment variable MASTER_ADDR must name rank 0's host");
  member.port = environment_number("MASTER_PORT", 1, 65535);
  member.launcher_has_store = environment_text("TORCHELASTIC_USE_AGENT_STORE") == "True";
  return member;
}

}  // namespace kiln::train
