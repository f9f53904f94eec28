// Calls a plain function, such as `Sum`, which is a row of the op table. Values go to parameters by
// position, as in ktorch: a parameter with a default is skipped when the next value does not fit
// it, and the first form that takes all the values is called.
#pragma once

#include <mutex>

#include "args/codec.h"
#include "k/items.h"
#include "ops/overload.h"

namespace kiln::ops {

// A call with its arguments converted, ready to run.
class BoundCall {
 public:
  // Whether a data argument was a handle, which makes the result one.
  bool has_handle = false;
  // Whether a handle is changed. An array is changed as a copy, which is the result.
  bool in_place = false;
  // The handle that is to receive the result. It lives as long as the q argument.
  std::optional<k::View> output;

  // Results that are not tensors come back as 0-d tensors, and clear `has_handle`.
  Tensors run();

 private:
  friend class Caller;

  Tensors compute();

  const Op* op_ = nullptr;
  const Overload* overload_ = nullptr;
  const c10::OperatorHandle* operator_ = nullptr;  // null for a kernel
  Stack stack_;
};

class Caller {
 public:
  explicit Caller(const Op& op) : op_(op) {}

  // The commonest call, a pointwise function of like tensors, has nothing to bind or to check.
  // Undefined if this is not such a call.
  Tensor call_directly(std::span<const Tensor> operands) const;
  BoundCall bind(k::View argument, args::Objects& objects) const;
  // "x | (x;dim=-1;keepdim=0b;out?)"
  std::string usage() const;

 private:
  const std::vector<Overload>& overloads() const;

  const Op& op_;
  mutable std::once_flag resolved_;
  mutable std::vector<Overload> overloads_;
};

}  // namespace kiln::ops
