// Tells the tracer where each module's forward begins and ends.
#pragma once

#include "nn/module.h"
#include "tensor/tracing.h"

namespace kiln::nn {

// Every TraceListener is a ModuleListener. The classes are separate only because src/tensor, a
// lower layer, cannot refer to Module.
class ModuleListener : public tensor::TraceListener {
 public:
  static ModuleListener* current() {
    return static_cast<ModuleListener*>(TraceListener::current());
  }

  // Must call `forward` once, and give its results.
  virtual Tensors run_module(Module& module, const Tensors& inputs,
                             c10::function_ref<Tensors()> forward) = 0;

 protected:
  ~ModuleListener() = default;
};

}  // namespace kiln::nn
