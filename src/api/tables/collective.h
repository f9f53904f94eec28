// Runs a function that all the processes of a job must call together.
#pragma once

#include "api/call.h"
#include "train/distributed/world.h"

namespace kiln::api {

// `work` is given the world, which is held meanwhile since a callback may leave it. If one rank
// fails, all do.
template <class Work>
Value on_all_ranks(std::string_view function, const Work& work) {
  const train::WorldPointer world = train::World::current();
  Value result = k::null();
  world->run_collectively([&] {
    result = work(*world);
    world->barrier(text("the end of ", function));
  });
  return result;
}

}  // namespace kiln::api
