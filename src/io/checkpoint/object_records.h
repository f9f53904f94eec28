// The JSON record of the saved object, which refers to the checkpoint's tensors and modules.
#pragma once

#include "io/checkpoint/module_records.h"
#include "io/checkpoint/saved.h"

namespace kiln::io {

Json record_object(const Saved& object, TensorRecorder& tensors, ModuleRecorder& modules);
Saved load_object_record(const Json& record, TensorLoader& tensors, const LoadedModules& modules);

}  // namespace kiln::io
