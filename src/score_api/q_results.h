// Taking the result of a call into q.
#pragma once

#include "k/value.h"

namespace kiln::api {

// Takes ownership of what `k` or `dot` returned, or fails with q's error, prefixed by `who`.
k::Value result_from_q(kdb::K result, std::string_view who);

}  // namespace kiln::api
