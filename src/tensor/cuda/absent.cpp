#include "tensor/recorder.h"

namespace kiln::tensor {

std::unique_ptr<Recorder> cuda_recorder(at::Device) { return nullptr; }

}  // namespace kiln::tensor
