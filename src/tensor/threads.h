// The size of libtorch's, OpenMP's and MKL's thread pools. kdb+ is licensed by core and is held to
// its cores by CPU affinity, so by default no pool is larger than the mask, which is never changed.
#pragma once

namespace kiln::tensor {

// Brings the default, or what the environment asked for, within the mask.
void fit_threads_to_affinity();

// Takes effect on another thread at its next `follow_thread_count`.
void set_thread_count(int count);

// OpenMP and MKL keep a count for each calling thread. This brings the present one's up to date.
void follow_thread_count();

}  // namespace kiln::tensor
