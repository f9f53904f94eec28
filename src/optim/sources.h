// The modules and standalone tensors that an optimizer's parameters came from. They give the
// parameters the names under which their state is saved and loaded.
#pragma once

#include "nn/module.h"

namespace kiln::optim {

class Sources {
 public:
  // The only source, or a moduledict of them all. Null if there is none.
  const nn::ModulePointer& root() const { return root_; }

  // Both overloads skip what has already been added, and change none of the caller's modules.
  void add(const nn::ModulePointer& module);
  // The tensors go into a parmdict called parms. An empty or taken name is replaced by a position.
  void add(const NamedTensors& tensors);

 private:
  void gather();

  std::vector<nn::ModulePointer> parts_;
  nn::ModulePointer loose_;
  nn::ModulePointer root_;
};

}  // namespace kiln::optim
