// A mutex that raises an error, instead of deadlocking, if a callback tries to lock it again.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "base/error.h"

namespace kiln::plan {

class ErrorCheckMutex {
 public:
  bool is_held_by_this_thread() const {
    return holder_.load(std::memory_order_relaxed) == std::this_thread::get_id();
  }

  void lock() {
    if (is_held_by_this_thread()) fail("a callback cannot use the plan that is calling it");
    mutex_.lock();
    holder_.store(std::this_thread::get_id(), std::memory_order_relaxed);
  }

  void unlock() {
    holder_.store({}, std::memory_order_relaxed);
    mutex_.unlock();
  }

 private:
  std::mutex mutex_;
  std::atomic<std::thread::id> holder_;
};

}  // namespace kiln::plan
