// A tick of a stream has two parts. What does not depend on the new row can be prepared before the
// row arrives, and the rest gives the answer.
#pragma once

#include <cstdint>

namespace kiln::runtime {

enum class Phase : uint8_t { prepare = 1, answer = 2, both = 3 };

inline bool overlap(Phase first, Phase second) {
  return (static_cast<int>(first) & static_cast<int>(second)) != 0;
}

}  // namespace kiln::runtime
