// Finds a symbol's position in a fixed list, by its address.
#pragma once

#include <bit>
#include <vector>

#include "base/hash.h"

namespace kiln::plan {

// Gives the host's one copy of a symbol, so that symbols can be compared by address.
using Intern = const char* (*)(const char*);

class SymbolIndex {
 public:
  explicit SymbolIndex(const std::vector<const char*>& symbols = {})
      : slots_(std::bit_ceil(4 * symbols.size() + 1)) {
    for (int32_t position = 0; const char* symbol : symbols) {
      slots_[slot_of(symbol)] = {symbol, position++};
    }
  }

  // -1 for a symbol that is not in the list.
  int32_t position_of(const char* symbol) const { return slots_[slot_of(symbol)].position; }

 private:
  struct Slot {
    const char* symbol = nullptr;
    int32_t position = -1;
  };

  // The slot that has the symbol, or the empty one where it would go.
  size_t slot_of(const char* symbol) const {
    const size_t mask = slots_.size() - 1;
    size_t slot = DataHash()(symbol) & mask;
    while (slots_[slot].symbol && slots_[slot].symbol != symbol) slot = (slot + 1) & mask;
    return slot;
  }

  std::vector<Slot> slots_;
};

}  // namespace kiln::plan
