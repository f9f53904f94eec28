// Binds a node's arguments to the schema of an ATen operator.
#pragma once

#include "nn/imported/kernel.h"
#include "ops/schema.h"

namespace kiln::nn::imported {

class Arguments {
 public:
  // Fails if an argument is unknown, is missing or has the wrong type.
  Arguments(const c10::FunctionSchema& schema, const Operation& node);

  // The operator's argument stack, with None for each argument that is computed at run time.
  const Stack& literals() const { return literals_; }
  bool has_computed_integers() const;
  Stack stack(const Frame& in) const;

 private:
  struct Computed {
    size_t slot;
    ops::Kind kind;
    std::vector<Item> items;
  };

  Stack literals_;
  std::vector<Computed> computed_;
};

}  // namespace kiln::nn::imported
