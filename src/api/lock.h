// One lock for all objects. Calls that only read or create run side by side; a call that changes
// an object runs alone.
#pragma once

#include <optional>

namespace kiln::api {

// `none` is for a function that touches only objects with locks of their own.
enum class Access { changes, reads, none };

class ObjectLock {
 public:
  explicit ObjectLock(Access access) { switch_to(access); }
  ~ObjectLock() { switch_to(std::nullopt); }
  ObjectLock(const ObjectLock&) = delete;
  ObjectLock& operator=(const ObjectLock&) = delete;

  // Gives up what this thread holds, takes `access` if there is one, and returns what was held.
  // Other threads may run in between.
  static std::optional<Access> switch_to(std::optional<Access> access);
};

}  // namespace kiln::api
