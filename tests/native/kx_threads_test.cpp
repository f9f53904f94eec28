// OpenMP and MKL keep a count of threads for each thread that calls them.
#include <gtest/gtest.h>

#include <barrier>
#include <thread>

#include "kx_api.h"

using namespace kdb;

namespace {

TEST(KxThreads, AThreadThatHasAlreadyCalledFollowsTheSetting) {
  setm(1);
  const auto count = [] { return kiln("setting", ks("threads"))->j; };
  const auto set_count = [](int64_t to) { kiln("setting", knk(2, ks("threads"), kj(to))); };
  const int64_t at_first = count();
  std::barrier turn(2);
  std::jthread other([&] {
    EXPECT_EQ(count(), at_first);
    turn.arrive_and_wait();
    turn.arrive_and_wait();
    EXPECT_EQ(count(), at_first + 1);
    m9();
  });
  turn.arrive_and_wait();
  set_count(at_first + 1);
  turn.arrive_and_wait();
  other.join();
  set_count(at_first);
}

}  // namespace
