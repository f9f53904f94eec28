#include "score_api/q_results.h"

#include "base/error.h"

namespace kiln::api {

k::Value result_from_q(kdb::K result, std::string_view who) {
  if (!result) result = kdb::ee(result);
  if (!result) fail(who, ": q gave no result");
  k::Value owned = k::Value::adopt(result);
  if (result->t == k::type::error) fail(who, ": ", result->s ? result->s : "q failed");
  return owned;
}

}  // namespace kiln::api
