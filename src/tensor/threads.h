// The size of libtorch's, OpenMP's and MKL's thread pools. kdb+ is licensed by core and pinned to
// its cores by CPU affinity, so by default no pool has more threads than the affinity mask has
// CPUs. Kiln never changes the mask.
#pragma once

namespace kiln::tensor {

// Caps the default thread count, or the one that the environment sets, at `allowed_cpus`.
void fit_threads_to_affinity();

// Takes effect on another thread at its next `follow_thread_count`.
void set_thread_count(int count);

// OpenMP and MKL keep a thread count for each calling thread. This updates the current thread's.
void follow_thread_count();

}  // namespace kiln::tensor
