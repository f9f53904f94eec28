#pragma once

namespace kiln::tensor {

struct MemoryLimit {
  double bytes;
  const char* source;  // "this machine's memory"
};

// The least of the machine's memory, the control group's limit and the process's own, as they were
// at the first call. Beyond the first two, the system ends the process and does not refuse it.
const MemoryLimit& memory_limit();

}  // namespace kiln::tensor
