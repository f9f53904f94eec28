// Calls of the host that can fail, with its errors turned into exceptions.
#pragma once

#include "k/value.h"

namespace kiln::k {

// Takes ownership of what `k` or `dot` returned, or fails with q's error, prefixed by `who`.
Value result_from_q(kdb::K result, std::string_view who);

// As -8! and -9!. Neither checks that the workspace has room.
Value serialised(View value, std::string_view who);
Value deserialised(View bytes, std::string_view who);

}  // namespace kiln::k
