// Codecs for libtorch's types, so that they can be options and arguments.
#pragma once

#include "args/codec.h"
#include "tensor/aten.h"
#include "tensor/options.h"

namespace kiln::args {

// A tensor handle, shared, or a q array, copied. :: and () stand for no tensor.
template <>
struct Codec<Tensor> {
  static std::string expected() { return "a tensor or a rectangular array of one numeric type"; }
  static std::optional<Tensor> read(View value, Objects& objects);
  static Value write(const Tensor& item);
};

// An atom. Integers stay integers.
template <>
struct Codec<at::Scalar> {
  static std::string expected() { return "a numeric atom"; }
  static std::optional<at::Scalar> read(View value, Objects& objects);
  static Value write(const at::Scalar& item);
  static Value absent() { return Codec<double>::absent(); }
};

// Any symbol is read as a dtype, so that a misspelling is reported as an unknown dtype.
template <>
struct Codec<at::ScalarType> {
  static std::string expected() { return "the name of a dtype"; }
  static std::optional<at::ScalarType> read(View value, Objects& objects);
  static Value write(at::ScalarType item);
  static Value absent() { return k::symbol(""); }
};

template <>
struct Codec<tensor::Properties> {
  static std::string expected() { return "symbols such as `float`grad"; }
  static std::optional<tensor::Properties> read(View value, Objects& objects);
};

}  // namespace kiln::args
