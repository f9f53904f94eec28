// Nested lists mapped from disk (types 77 to 97) hold no pointers. Their items come from `vi`.
#pragma once

#include "k/value.h"

namespace kiln::k {

// An item of a general list, mapped or not. Unlike `View::child`, this caches nothing for the call.
Value item_of(View list, int64_t index);

// Owns the items that `View::child` reads from mapped lists: they last until the thread's innermost
// scope ends. Each call from q opens a scope.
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
