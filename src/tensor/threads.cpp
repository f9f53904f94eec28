#include "tensor/threads.h"

#include <ATen/Parallel.h>

#include <atomic>

#include "os/process.h"

namespace kiln::tensor {
namespace {

std::atomic<unsigned> thread_count_changes = 1;

}  // namespace

void fit_threads_to_affinity() {
  // Read first: as it starts, OpenMP may bind this thread to one CPU.
  const int allowed = allowed_cpus();
  if (at::get_num_threads() > allowed) set_thread_count(allowed);
}

void set_thread_count(int count) {
  at::set_num_threads(count);
  ++thread_count_changes;
}

void follow_thread_count() {
  thread_local unsigned followed = 0;
  const unsigned changes = thread_count_changes.load(std::memory_order_acquire);
  if (followed == changes) return;
  at::init_num_threads();
  followed = changes;
}

}  // namespace kiln::tensor
