#include "train/distributed/tasks.h"

#include <c10/util/ScopeExit.h>

namespace kiln::train {
namespace {

std::string run_alone(int64_t task, c10::function_ref<std::string(int64_t)> run) {
  WorldPointer joined = std::exchange(World::current(), std::make_shared<World>());
  const auto rejoin = c10::make_scope_exit([&] { World::current() = std::move(joined); });
  return run(task);
}

}  // namespace

void share_tasks(World& world, int64_t count, c10::function_ref<std::string(int64_t)> run,
                 c10::function_ref<void(int64_t, const std::string&)> receive) {
  for (int64_t first = 0; first < count; first += world.size()) {
    const int64_t own = first + world.rank();
    const std::vector<std::string> results =
        world.gather("a round of folds", own < count ? run_alone(own, run) : "");
    for (int64_t task = first; task < std::min<int64_t>(first + world.size(), count); ++task) {
      receive(task, results[task - first]);
    }
  }
}

}  // namespace kiln::train
