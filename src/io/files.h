// Errors about files, which always name the file.
#pragma once

#include <filesystem>

#include "k/error.h"

namespace kiln::io {

using Path = std::filesystem::path;

// "cannot write model.safetensors: No space left on device", from errno.
[[noreturn]] void fail_system(std::string_view action, const Path& path);

}  // namespace kiln::io
