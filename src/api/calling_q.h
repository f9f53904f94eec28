// Calling q from inside a call.
#pragma once

#include "api/call.h"
#include "api/lock.h"
#include "k/results.h"

namespace kiln::api {

// Releases the lock on objects while a q callback runs, since the callback may call Kiln again. It
// also limits how deeply callbacks nest.
class CallbackScope {
 public:
  CallbackScope();
  ~CallbackScope();
  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;

 private:
  std::optional<Access> held_;
};

// Applies a short function, written in q, that calls nothing of Kiln's or the user's.
template <class... Arguments>
Value apply_q(const char* function, const Arguments&... arguments) {
  return k::result_from_q(kdb::k(0, function, Value::retain(arguments).release()..., kdb::K{}),
                          "q");
}

// A q function among the call's arguments. It is borrowed, and valid only until the call ends.
struct QFunction {
  Value operator()(k::List arguments, std::string_view who) const;

  kdb::K function = nullptr;
};

}  // namespace kiln::api

template <>
struct kiln::args::Codec<kiln::api::QFunction> {
  static std::string expected() { return "a function"; }
  static std::optional<api::QFunction> read(View value, Objects& objects);
  static Value write(api::QFunction item) { return Value::retain(View(item.function)); }
  static Value absent() { return k::null(); }
};
