// Stream capture: recording the work queued for a device, to replay it with one launch.
#pragma once

#include "tensor/aten.h"

namespace kiln::tensor {

class Recorder {
 public:
  virtual ~Recorder() = default;

  // Runs the work on the stream that will record it, so that lazy initialisation is done
  // beforehand.
  virtual void warm_up(c10::function_ref<void()> work) = 0;
  // Records work without doing it. If that fails, the device is still usable.
  virtual void record(std::function<void()> work) = 0;
  virtual void replay() = 0;
};

// Null in a build without CUDA's headers. The build takes one of the two files in tensor/cuda.
std::unique_ptr<Recorder> cuda_recorder(at::Device device);

}  // namespace kiln::tensor
