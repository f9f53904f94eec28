// Scoring one row of a stream (a tick) has two phases. `prepare` does the work that does not depend
// on the new row, before the row arrives. `answer` does the rest, and gives the score.
#pragma once

#include <cstdint>

namespace kiln::runtime {

enum class Phase : uint8_t { prepare = 1, answer = 2, both = 3 };

inline bool overlap(Phase first, Phase second) {
  return (static_cast<int>(first) & static_cast<int>(second)) != 0;
}

}  // namespace kiln::runtime
