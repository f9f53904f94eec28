// A CPU allocator that keeps freed blocks for reuse. Training frees and allocates the same sizes at
// every step, and malloc would hand the large ones back to the system and fault them in again.
#pragma once

namespace kiln::tensor {

// Makes the caching allocator libtorch's CPU allocator, for the rest of the process's life.
void install_caching_allocator();

}  // namespace kiln::tensor
