// Shares separate pieces of work, such as folds, among the ranks.
#pragma once

#include "train/distributed/world.h"

namespace kiln::train {

// The ranks take the tasks round-robin, and run each as a single process would. `run` returns a
// task's result as bytes, and `receive` is called on every rank with every result, in order.
void share_tasks(World& world, int64_t count, c10::function_ref<std::string(int64_t)> run,
                 c10::function_ref<void(int64_t, const std::string&)> receive);

}  // namespace kiln::train
