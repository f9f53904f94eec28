// The op table declares Kiln's plain math functions, such as `Sum` and `matmul`, as calls to the
// operators of ATen, PyTorch's tensor library. A row gives a function's name in q, and the order
// and defaults of its arguments. The operator's schema gives their types.
#pragma once

#include "ops/kernel.h"

namespace kiln::ops {

// One way to call a function: the operator that it calls, and the arguments that q gives it.
struct Form {
  // An overload in the aten namespace, such as "add.Tensor", or a function of our own.
  std::variant<std::string, Kernel> target;
  // q's arguments in order, separated by spaces, each `name[:schema name][!][=default]`.
  //  - A name that the schema lacks stands for the schema's next unclaimed argument.
  //  - `!` admits only a real or a float, where a long would be meant for a later argument.
  //  - A default is a number, `true`, `false`, `none`, a word, or longs separated by commas.
  // An argument with a default, here or in the schema, is skipped when a value does not fit it.
  std::string arguments;
  // The overload that a final :: or () selects, if there is one.
  std::string in_place;
  // The form is only for a call with one value, `f x`, and not for `f(x;..)`.
  bool bare = false;
};

// Whether a final tensor (or vector, for several results) may receive the result.
// `any_type` is for zeros and ones, which every dtype can hold.
enum class Output { no, yes, any_type };

// Converts arguments where the function is defined differently from its operator, as `std` is in
// taking integers. It runs after the operator's guards, which a row need not name.
using Preparation = void (*)(Stack&);

struct Op {
  Op prepared_by(Preparation preparation) && {
    prepare = preparation;
    return std::move(*this);
  }

  std::string name;
  std::string pytorch;
  std::vector<Form> forms;  // the first that fits is called
  Output output = Output::yes;
  Preparation prepare = nullptr;
  // The position at which a vector or a q pair may stand for two arguments.
  std::optional<size_t> pair_position;
  // x has one dimension, so f(a;b) is two arguments even if it looks like a matrix.
  bool takes_flat_input = false;
};

using Ops = std::vector<Op>;

// A row of one form, for an operator whose name in Python follows from its name in ATen.
Op simple(std::string name, const std::string& overload, std::string arguments,
          Output output = Output::yes);

// The functions that ktorch has too.
const Ops& ktorch_ops();
// Those that only `.kiln` has.
const Ops& ops_beyond_ktorch();

Ops pointwise_ops();
Ops reduction_ops();
Ops sorting_ops();
Ops diagonal_ops();
Ops product_ops();
Ops factorization_ops();
Ops spectral_ops();

}  // namespace kiln::ops
