// The record of what was saved, which refers to the checkpoint's tensors and modules.
#pragma once

#include "api/checkpoints/module_records.h"
#include "api/object.h"

namespace kiln::api {

Json record_object(const Object& object, TensorRecorder& tensors, ModuleRecorder& modules);
Object load_object_record(const Json& record, TensorLoader& tensors, const LoadedModules& modules);

}  // namespace kiln::api
