// A guard runs before an ATen operator, and refuses or corrects arguments on which libtorch would
// crash, hang or be silently wrong. All guards are in one registry, keyed by operator, in
// ops/guards/.
//
//   static const ops::Guards guards("pdist", {"x"});
//   guards.check(x, p);
#pragma once

#include "ops/limits.h"
#include "ops/schema.h"

namespace kiln::ops {

// How a call reaches an operator. Each row of the registry says which routes it guards.
enum Route : unsigned {
  from_kiln = 1,    // Kiln's plain functions, layers, losses and ONNX nodes
  from_aten = 2,    // `.kiln.aten`
  from_export = 4,  // a node of a program from torch.export
};

struct GuardedCall;
using Guard = void (*)(const GuardedCall&);

// The guards of one overload. Looking them up is slow, so make this once and keep it.
class Guards {
 public:
  Guards() = default;
  // `labels` are the caller's names for the arguments, by slot, which error messages then use.
  Guards(Schema schema, Route route, std::vector<std::string> labels = {});
  // For C++ code that calls an overload, such as "fmod.Tensor", itself.
  explicit Guards(const std::string& overload, std::vector<std::string> labels = {})
      : Guards(Schema::named(overload), from_kiln, std::move(labels)) {}

  // The stack has no outputs yet. A guard may replace arguments in it.
  void run(Stack& stack) const;

  // `run`, on the operator's leading arguments and its defaults. Returns them as corrected.
  template <class... Arguments>
  Stack check(const Arguments&... arguments) const {
    Stack stack = schema_.defaults;
    size_t slot = 0;
    ((stack.at(slot++) = c10::IValue(arguments)), ...);
    run(stack);
    return stack;
  }

  // Applies just the limits on integer arguments. Those not known yet may be None.
  void check_integers(Stack& stack) const;
  // Whether there are none that dense tensors of equal size would need.
  bool are_only_pointwise() const;

 private:
  Schema schema_;
  Route route_ = from_kiln;
  std::vector<std::string> labels_;
  std::vector<Guard> guards_;
};

}  // namespace kiln::ops
