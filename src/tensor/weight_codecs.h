// Codecs for tensors that a user hands to a module, to become its own.
#pragma once

#include "tensor/codecs.h"
#include "tensor/named_tensors.h"

namespace kiln::args {

// A tensor in a position that may also take a size, so an atom is rejected. Undefined if absent.
struct Weight {
  Tensor tensor;
};

template <>
struct Codec<Weight> {
  static std::string expected() { return "a matrix"; }
  static std::optional<Weight> read(View value, Objects& objects);
  static Value write(const Weight& item) { return Codec<Tensor>::write(item.tensor); }
};

// A tensor dictionary, a q dictionary of tensors and arrays, or (keys;values).
struct Weights {
  NamedTensors tensors;
};

template <>
struct Codec<Weights> {
  static std::string expected() { return "a dictionary of tensors or arrays"; }
  static std::optional<Weights> read(View value, Objects& objects);
  static Value write(const Weights& item);
};

}  // namespace kiln::args
