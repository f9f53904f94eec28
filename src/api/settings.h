#pragma once

#include "api/call.h"

namespace kiln::api {

// Whether reports include options that have their default values.
std::atomic<bool>& show_all_options();

// Whether libtorch's errors keep their C++ stack trace.
std::atomic<bool>& show_stack_frames();

// Reads the optional last flag of (object;alloptions?). Empty if other arguments remain.
std::optional<bool> read_all_options(Reader& arguments);

}  // namespace kiln::api
