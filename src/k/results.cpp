#include "k/results.h"

#include "base/error.h"

namespace kiln::k {

Value result_from_q(kdb::K result, std::string_view who) {
  if (!result) result = kdb::ee(result);
  if (!result) fail(who, ": q gave no result");
  Value owned = Value::adopt(result);
  if (result->t == type::error) fail(who, ": ", result->s ? result->s : "q failed");
  return owned;
}

Value serialised(View value, std::string_view who) {
  constexpr int within_this_process = -1;  // the only mode that q allows an extension
  return result_from_q(kdb::b9(within_this_process, value.raw()), who);
}

Value deserialised(View bytes, std::string_view who) {
  return result_from_q(kdb::d9(bytes.raw()), who);
}

}  // namespace kiln::k
