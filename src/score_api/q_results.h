// Taking the result of a call into q.
#pragma once

#include "k/value.h"

namespace kiln::api {

// Owns what `k` or `dot` gave, or fails with q's error after `who`.
k::Value result_from_q(kdb::K result, std::string_view who);

}  // namespace kiln::api
