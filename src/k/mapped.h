// Nested lists mapped from disk (types 77 to 97) hold no pointers. Their items come from `vi`.
#pragma once

#include "k/value.h"

namespace kiln::k {

// An item of a general list, mapped or not. Unlike `View::child`, it keeps nothing else in memory.
Value item_of(View list, int64_t index);

// The items that `View::child` lends from a mapped list last until the innermost of these on the
// thread ends. Each call from q has one.
class MappedItemScope {
 public:
  MappedItemScope();
  ~MappedItemScope();
  MappedItemScope(const MappedItemScope&) = delete;
  MappedItemScope& operator=(const MappedItemScope&) = delete;

 private:
  size_t outer_lists_;
};

}  // namespace kiln::k
