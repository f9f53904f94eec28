// Loads the native code of an AOTInductor package. Only aotinductor.cpp uses libtorch's loader, so
// that a build can leave the loader out.
#pragma once

#include <ATen/core/Tensor.h>

#include <functional>

#include "os/files.h"

namespace kiln::io {

using CompiledModel = std::function<std::vector<at::Tensor>(std::vector<at::Tensor>)>;

// `instruction_sets` are named as in the package's metadata ("AVX512_VNNI") or its compiler options
// ("amx-tile"). An instruction that the processor lacks would end the process, so a set that is
// absent or unknown is an error.
CompiledModel load_compiled_model(const Path& package,
                                  const std::vector<std::string>& instruction_sets);

}  // namespace kiln::io
