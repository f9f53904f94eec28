// While a network is traced, ATen's dispatcher reports each operator. A TraceListener is told of
// what the dispatcher cannot see.
#pragma once

#include "tensor/aten.h"

namespace kiln::tensor {

class TraceListener {
 public:
  // Null unless this thread is tracing.
  static TraceListener*& current() {
    thread_local TraceListener* listener = nullptr;
    return listener;
  }

  // The tensor's values are about to be copied out of libtorch.
  virtual void note_read_back(const Tensor& tensor) = 0;

 protected:
  ~TraceListener() = default;
};

// While it lives, hides a check of values from the trace. Use it only where the plan makes the same
// check itself.
class Untraced {
 public:
  Untraced() = default;
  ~Untraced() { TraceListener::current() = hidden_; }
  Untraced(const Untraced&) = delete;
  Untraced& operator=(const Untraced&) = delete;

 private:
  TraceListener* const hidden_ = std::exchange(TraceListener::current(), nullptr);
};

}  // namespace kiln::tensor
